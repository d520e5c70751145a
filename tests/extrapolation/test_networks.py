"""The blind and informed networks and their training, against the same networks in plain torch."""

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from engine.models import binary_training
from engine.models.binary_networks import (
    BLIND,
    GROUPS,
    Inputs,
    blind_stacks,
    informed_inputs,
    informed_stacks,
    member_outputs,
    parameter_count,
)
from engine.models.binary_training import Members, Protocol, initial_weights, train_binary_ensemble
from engine.models.optimisers import MemberAdam
from engine.models.training_loop import Replayed
from scripts.benchmarks.plain_networks import PlainNetwork, literal_inputs

NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=NEEDS_GPU)]
N_GLASSES = 54


def elements(seed=0):
    """Three formers and five non-formers, of which each glass holds any three."""
    random = np.random.default_rng(seed)
    amounts = random.permuted(np.pad(random.uniform(0.2, 3, (N_GLASSES, 3)), ((0, 0), (0, 5))), axis=1)
    vectors = dict(zip(GROUPS, np.split(random.normal(size=(8, 4)), [3]), strict=True))
    return vectors, dict(zip(GROUPS, np.hsplit(amounts, [3]), strict=True))


def case(model):
    amounts = np.hstack(list(elements()[1].values())).astype(np.float32)
    targets = np.sin(amounts @ np.arange(8)).astype(np.float32)
    if model == "informed":
        return informed_stacks(5, 3, 5), informed_inputs(*elements()), targets
    return blind_stacks(8, 4, 600), Inputs({"fractions": amounts}, {}), targets


def lone_member(stacks, seed=0):
    return {
        name: value[None]
        for name, value in initial_weights(stacks, torch.Generator().manual_seed(seed)).items()
    }


@pytest.mark.parametrize(
    ("sizes", "informed", "widths", "counts"),
    [
        ((28, 14, 18), 10_336, (304, 63, 38, 26, 18), (10_336, 10_206, 10_184, 10_712, 10_872)),
        ((26, 10, 13), 9_623, (385, 63, 38, 25, 17), (9_625, 9_639, 9_842, 9_725, 9_605)),
        ((26, 10, 14), 9_688, (372, 63, 38, 25, 17), (9_672, 9_702, 9_880, 9_750, 9_622)),
    ],
    ids=["tg", "E", "G"],
)
def test_widths_and_parameter_counts_are_those_of_table_3(sizes, informed, widths, counts):
    assert sum(value.numel() for value in lone_member(informed_stacks(*sizes)).values()) == informed
    n_compounds = sum(sizes[1:])
    for depth, width, count in zip(BLIND.values(), widths, counts, strict=True):
        assert parameter_count({"property": (n_compounds, *[width] * (depth - 1), 1)}) == count
        nearest = 373 if width == 372 else width  # the paper's one width that is not the nearest
        assert blind_stacks(n_compounds, depth, informed)["property"][1:-1] == (nearest,) * (depth - 1)


def test_order_matters_between_formers_and_non_formers_but_not_within_them():
    weights = {name: 3 * value.numpy() for name, value in lone_member(informed_stacks(5, 3, 5)).items()}
    vectors, amounts = np.vstack(list(elements()[0].values())), np.hstack(list(elements()[1].values()))

    def predict(order):
        grouped = dict(zip(GROUPS, np.split(np.array(order), [3]), strict=True))
        inputs = informed_inputs(
            {group: vectors[own] for group, own in grouped.items()},
            {group: amounts[:, own] for group, own in grouped.items()},
        )
        return member_outputs(weights, inputs)

    plain = predict(range(8))
    np.testing.assert_allclose(predict([2, 0, 1, 3, 4, 5, 6, 7]), plain, atol=1e-3)
    np.testing.assert_allclose(predict([0, 1, 2, 7, 5, 3, 6, 4]), plain, atol=1e-3)
    assert np.abs(predict([3, 1, 2, 0, 4, 5, 6, 7]) - plain).max() > 0.1


def test_adding_absent_elements_once_equals_the_sum_over_all_elements():
    vectors, amounts = elements()
    weights = {name: 3 * value for name, value in lone_member(informed_stacks(5, 3, 5)).items()}
    every_element = [
        torch.tensor(np.dstack([np.tile(vectors[group], (N_GLASSES, 1, 1)), amounts[group]])).float()
        for group in GROUPS
    ]
    literal = PlainNetwork({name: value[0] for name, value in weights.items()})(*every_element)
    served = member_outputs({name: value.numpy() for name, value in weights.items()}, case("informed")[1])
    np.testing.assert_allclose(served[0], literal.detach(), atol=1e-3)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("model", ["informed", "blind"])
def test_each_member_follows_the_path_of_a_network_trained_alone(model, device, monkeypatch):
    """Through its own rate halvings and early stop, and while other members drop out."""
    (stacks, inputs, targets), epochs = case(model), []
    protocol = Protocol(members=4, rate=2e-3, weight_decay=0.01, most_epochs=14, halve_after=1, stop_after=3)

    def shuffled(member_rows, n_rows, generator):
        epochs.append(
            {frozenset(rows): np.random.default_rng(len(epochs)).permutation(rows) for rows in member_rows}
        )
        return torch.tensor(np.stack(list(epochs[-1].values())))

    monkeypatch.setattr("engine.models.training_loop._shuffled", shuffled)
    trained = train_binary_ensemble(stacks, inputs, targets, protocol, torch.device(device), seed=3)
    assert len(set(trained.epochs)) > 1

    tables, goal = literal_inputs(inputs), torch.tensor(targets)
    for member, validation in enumerate(trained.validation_rows):
        network = PlainNetwork(initial_weights(stacks, torch.Generator().manual_seed(3)))
        adam = torch.optim.Adam(network.parameters(), protocol.rate, weight_decay=protocol.weight_decay)
        halving = torch.optim.lr_scheduler.ReduceLROnPlateau(adam, factor=0.5, patience=0, threshold=0)
        own, losses, predictions = frozenset(range(N_GLASSES)) - set(validation), [], []
        while (
            len(losses) < protocol.most_epochs
            and len(losses) - np.argmin(losses or [0]) <= protocol.stop_after
        ):
            for rows in torch.tensor(epochs[len(losses)][own]).split(8):
                adam.zero_grad()
                torch.nn.functional.mse_loss(
                    network(*(table[rows] for table in tables)), goal[rows]
                ).backward()
                adam.step()
            predictions.append(network(*tables).detach())
            losses.append(float((predictions[-1] - goal)[validation].square().mean()))
            halving.step(losses[-1])
        assert trained.epochs[member] == len(losses)
        batched = member_outputs(trained.weights, inputs)[member]
        np.testing.assert_allclose(batched, predictions[np.argmin(losses)], atol=2e-4)


def test_members_share_a_start_and_a_seed_but_not_a_split():
    def train(rate):
        return train_binary_ensemble(
            *case("blind"), Protocol(3, rate=rate, most_epochs=2), torch.device("cpu"), 0
        )

    unmoved, moved = train(0), train(0.01)
    assert all((value == value[0]).all() for value in unmoved.weights.values())
    assert len({frozenset(rows) for rows in moved.validation_rows}) == 3
    assert moved.validation_rows.shape[1] == round(0.2 * N_GLASSES)
    np.testing.assert_equal(train(0.01).weights, moved.weights)
    assert np.float32(1e-40) * np.float32(1) > 0  # denormals are back


class RecordedKernels(TorchDispatchMode):
    """Stands in for a CUDA graph: a replay repeats the recorded calls on the same memory, and no Python."""

    def __init__(self):
        super().__init__()
        self.calls, self.overwritten = [], []

    def __torch_dispatch__(self, call, types, args=(), kwargs=None):
        assert call is not torch.ops.aten._local_scalar_dense.default, "a graph cannot read a value back"
        if call._schema.is_mutable:
            self.overwritten += [(t, t.clone()) for t in tree_leaves((args, kwargs)) if torch.is_tensor(t)]
        result = call(*args, **(kwargs or {}))
        if not call.is_view:
            self.calls.append((call, args, kwargs or {}, result))
        return result

    def __exit__(self, *error):
        super().__exit__(*error)
        for tensor, before in reversed(self.overwritten):  # recording a graph runs nothing
            if tensor.is_contiguous():
                tensor.copy_(before)

    def replay(self):
        for call, args, kwargs, result in self.calls:
            again = call(*args, **kwargs)
            if not call._schema.is_mutable and again.data_ptr() != result.data_ptr():
                result.copy_(again)


@pytest.mark.parametrize("model", ["informed", "blind"])
def test_a_recorded_step_replays_with_new_rows_and_rates(model, monkeypatch):
    monkeypatch.setattr(torch.cuda, "CUDAGraph", RecordedKernels)
    monkeypatch.setattr(torch.cuda, "graph", lambda graph, stream: graph)
    monkeypatch.setattr(torch.cuda, "current_stream", lambda: None)
    stacks, inputs, targets = case(model)

    def train(wrap):
        start = {name: value.expand(2, -1, -1) for name, value in lone_member(stacks).items()}
        network = Members(start, inputs, targets, torch.device("cpu"))
        adam = MemberAdam(network.weights, network.gradients, 0.01, 1e-5)
        step = wrap(lambda rows: (network.backpropagate(rows), adam.step()))
        for _ in range(3):
            for rows in torch.arange(N_GLASSES).view(2, -1).split(8, dim=1):
                step(rows)
            adam.halve_rates(torch.tensor([1]))
        return network.weights.flat

    assert torch.equal(train(Replayed), train(lambda step: step))


@NEEDS_GPU
def test_cuda_graphs_train_as_eager_steps_do(monkeypatch):
    protocol = Protocol(members=6, rate=0.01, most_epochs=20, halve_after=1, stop_after=3)
    graphed = train_binary_ensemble(*case("informed"), protocol, torch.device("cuda"), 0)
    monkeypatch.setattr(binary_training.MemberAdam, "replayable", False)
    eager = train_binary_ensemble(*case("informed"), protocol, torch.device("cuda"), 0)
    assert graphed.epochs.tolist() == eager.epochs.tolist()
    for name, value in eager.weights.items():
        np.testing.assert_allclose(graphed.weights[name], value, atol=1e-5)
