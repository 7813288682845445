"""How a student is made."""

from pydantic import BaseModel, ConfigDict, Field


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    layers: int = Field(2, ge=1, le=2, description="The student's depth.")
    length: int = Field(400, ge=4, le=4096, description="The most tokens in a rollout.")
    rollout_batch: int = Field(32, ge=1, description="Rollouts that the teacher makes at once.")
    epochs: int = Field(4, ge=1, description="Passes over the rollouts.")
    batch: int = Field(4, ge=1, description="Rollouts in a training step.")
    learning_rate: float = Field(2e-3, gt=0, description="AdamW's highest rate.")
    temperature: float = Field(2.0, gt=0, description="The distillation temperature.")
    seed: int = Field(0, ge=0, lt=2**31, description="The same seed gives the same student.")
