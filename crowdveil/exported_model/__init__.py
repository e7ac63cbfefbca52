"""An exported classifier, which labels new texts with the project gone."""
