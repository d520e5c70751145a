"""What leaves the dashboard: tables behind charts, and a viewer's report as a deck or a web page."""
