"""One module per `glassatlas` command. They import the engine late, so that `--help` is quick."""
