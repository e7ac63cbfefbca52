"""An exported classifier, which labels new texts with the project gone."""

from crowdveil.exported_model.predict import load_model

__all__ = ["load_model"]
