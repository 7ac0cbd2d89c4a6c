"""The Lab's experiment knows which runs were planned and which were shown."""

from swarmlens import Recipe
from swarmlens.running.batch import Batch
from swarmlens.server.experiment import Experiment


def finish(experiment):
    assert experiment.job.wait(60)
    experiment.refresh()
    return experiment.runs()


def test_only_the_count_set_before_the_start_is_planned():
    experiment = Experiment([Batch(Recipe("gear", budget=200, seed=seed)) for seed in (1, 2)], [10, 10])
    experiment.start()
    first = finish(experiment)
    longer = Experiment(experiment.job.batches, [40, 40], planned=False)
    longer.start()
    more = finish(longer)
    assert (first[0].planned, more[0].planned, len(more[1])) == (True, False, 40)
    assert more[0].errors[:10].tolist() == first[0].errors.tolist()


def test_stop_keeps_only_what_the_pace_has_shown():
    experiment = Experiment([Batch(Recipe("gear", budget=200))], [50])
    experiment.pace = 600
    experiment.start()
    finish(experiment)
    experiment.stop()
    (runs,) = finish(experiment)
    assert len(runs) < 50 and not runs.planned and experiment.state == "stopped"
