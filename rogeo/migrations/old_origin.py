"""The class in which pickles held a model's provenance and the results of its test together."""

from dataclasses import fields
from typing import Any

from rogeo.trained.predictor import Provenance


class Origin:
    # Releases 1.0.0 and 1.1.0 had none of these.
    predictions = None
    doubts = ()
    training_file = None
    training_sha256 = None

    estimate: Any

    def todays_fields(self) -> dict[str, Any]:
        provenance = {field.name: getattr(self, field.name) for field in fields(Provenance)}
        return {
            "provenance": Provenance(**provenance),
            "estimate_": self.estimate,
            "doubts": self.doubts,
            "prediction_profile": self.predictions,
        }
