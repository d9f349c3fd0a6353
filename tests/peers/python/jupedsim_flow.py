"""Runs the flow benchmark's scenes in each of JuPedSim's models.

It reads one scene per line, as JSON. For each model and scene, it prints the model's name, the seconds until the last
agent passed the finish line (empty if it did not), and the number of pairs that overlapped.
"""

import itertools
import json
import math
import sys
from dataclasses import dataclass

import jupedsim

Point = tuple[float, float]

MODELS = [
    "AnticipationVelocityModel",
    "CollisionFreeSpeedModel",
    "CollisionFreeSpeedModelV2",
    "CollisionFreeSpeedModelV3",
    "GeneralizedCentrifugalForceModel",
    "SocialForceModel",
    "WarpDriverModel",
]
# JuPedSim's default step is 0.01 s. Reading the positions costs more than a step.
STEPS_PER_READING = 5


@dataclass(frozen=True)
class Scene:
    """The fields of `Scene` in scene.rs. Its z is JuPedSim's y."""

    gap_width: float
    wall_thickness: float
    hall_size: float
    radius: float
    speed: float
    starts: list[list[float]]
    finish: float
    exit: float
    overlap_distance: float
    time_limit: float

    def outline(self) -> list[Point]:
        edge = self.hall_size / 2
        face = self.wall_thickness / 2
        jamb = self.gap_width / 2
        right = [(edge, -edge), (edge, -face), (jamb, -face), (jamb, face), (edge, face), (edge, edge)]
        return right + [(-x, -y) for x, y in right]

    def exit_strip(self, heading: float) -> list[Point]:
        side = self.hall_size / 2 - 0.5
        near = heading * self.exit
        far = heading * (self.exit + 2)
        return [(-side, near), (side, near), (side, far), (-side, far)]


@dataclass(frozen=True)
class Outcome:
    seconds: float | None
    overlapping_pairs: int


def body_parameters(model: str, scene: Scene, heading: float) -> dict[str, object]:
    """Only the size, the speed and the direction are set. The rest are the model's defaults."""
    parameters: dict[str, object] = {"desired_speed": scene.speed}
    # That model's bodies are ellipses that change with speed. At rest, their short half axis is 0.2 m.
    if model != "GeneralizedCentrifugalForceModel":
        parameters["radius"] = scene.radius
    if model in ("GeneralizedCentrifugalForceModel", "SocialForceModel", "WarpDriverModel"):
        parameters["orientation"] = (0.0, heading)
    return parameters


def run(model: str, scene: Scene, seed: int) -> Outcome:
    model_parameters = {"rng_seed": seed} if model == "AnticipationVelocityModel" else {}
    simulation = jupedsim.Simulation(model=getattr(jupedsim, model)(**model_parameters), geometry=scene.outline())
    routes: dict[float, dict[str, int]] = {}
    for heading in (-1.0, 1.0):
        stage = simulation.add_exit_stage(scene.exit_strip(heading))
        routes[heading] = {
            "stage_id": stage,
            "journey_id": simulation.add_journey(jupedsim.JourneyDescription([stage])),
        }

    # The heading of each agent that has not yet finished.
    unfinished: dict[int, float] = {}
    overlapping: set[tuple[int, int]] = set()
    agent_parameters = getattr(jupedsim, f"{model}AgentParameters")
    for x, y in scene.starts:
        heading = -math.copysign(1.0, y)
        parameters = agent_parameters(position=(x, y), **routes[heading], **body_parameters(model, scene, heading))
        unfinished[simulation.add_agent(parameters)] = heading

    while unfinished and simulation.elapsed_time() < scene.time_limit:
        try:
            simulation.iterate(STEPS_PER_READING)
        except RuntimeError as error:
            # The force models can push an agent through a wall, which ends the simulation.
            print(f"{model} stopped after {simulation.elapsed_time():.1f} s: {error}", file=sys.stderr)
            break
        positions: dict[int, Point] = {agent.id: agent.position for agent in simulation.agents()}
        for first, second in itertools.combinations(sorted(positions), 2):
            if math.dist(positions[first], positions[second]) < scene.overlap_distance:
                overlapping.add((first, second))
        unfinished = {agent: sign for agent, sign in unfinished.items() if positions[agent][1] * sign < scene.finish}
    return Outcome(None if unfinished else simulation.elapsed_time(), len(overlapping))


def main() -> None:
    scenes = [Scene(**json.loads(line)) for line in sys.stdin]
    for model in MODELS:
        for seed, scene in enumerate(scenes):
            outcome = run(model, scene, seed)
            seconds = "" if outcome.seconds is None else f"{outcome.seconds:.2f}"
            print(f"{model},{seconds},{outcome.overlapping_pairs}")


if __name__ == "__main__":
    main()
