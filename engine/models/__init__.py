"""Features, the model protocol, the ensemble trainer and the models."""
