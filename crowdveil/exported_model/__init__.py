"""An exported classifier, which labels new texts with the project gone."""

from crowdveil.exported_model.predict import Model, load_model, probability_columns

__all__ = ["Model", "load_model", "probability_columns"]
