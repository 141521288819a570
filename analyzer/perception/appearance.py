"""A descriptor of how a face looks. It can identify a person, so it is made only on request."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from analyzer.perception.inference import onnx_errors, onnx_session
from analyzer.perception.mesh import Mesh
from analyzer.perception.network import Network, Singles
from analyzer.perception.picture import Picture
from analyzer.perception.weights import weight
from bridge.errors import UserError

Describer = Callable[[Picture, Mesh], list[float]]

# [24, 24, 64]. Later tensors hold more of the pose and less of the person.
INNER_TENSOR = b"p_re_lu_9"
BANDS = 3  # brow and eyes, nose and cheeks, mouth and chin
MAX_VALUES = 4096  # what an event may carry
DEFAULT_SIZE = 112  # for a model that takes any size; most face models were trained at this
FACE_ZOOM = 0.85  # face models expect a tighter crop than the mesh does


def describer(onnx_model: str | None) -> Describer:
    return OnnxDescriber(onnx_model) if onnx_model else MeshDescriber()


class MeshDescriber:
    """The mesh network with an inner tensor as its output, averaged over bands of the face."""

    def __init__(self) -> None:
        import flatbuffers
        from ai_edge_litert.schema_py_generated import ModelT  # 5 MB that most workers never need

        model = ModelT.InitFromPackedBuf(weight("face_landmark.tflite").read_bytes(), 0)
        graph = model.subgraphs[0]
        graph.outputs = [[tensor.name for tensor in graph.tensors].index(INNER_TENSOR)]
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        self._network = Network(bytes(builder.Output()))

    def __call__(self, picture: Picture, mesh: Mesh) -> list[float]:
        (inner,) = self._network(mesh.rgb)
        return _unit_length(inner.reshape(BANDS, -1, inner.shape[-1]).mean(axis=1).ravel())


class OnnxDescriber:
    """Any model from one square RGB face, scaled to -1..1, to one vector."""

    def __init__(self, path: str) -> None:
        try:
            self._open(path)
        except onnx_errors() as error:
            cause = " ".join(str(error).split())
            raise UserError(f"{path}: appearance_model is no usable ONNX file ({cause})") from None

    def _open(self, path: str) -> None:
        self._session = onnx_session(Path(path))
        inputs = self._session.get_inputs()
        shape = [size if isinstance(size, int) and size > 0 else None for size in inputs[0].shape]
        self._channels_first = shape[1:2] == [3]
        sides = shape[2:] if self._channels_first else shape[1:3]
        picture_in = len(shape) == 4 and 3 in (shape[1], shape[3]) and sides[0] == sides[1]
        if len(inputs) > 1 or not picture_in or inputs[0].type != "tensor(float)":
            raise UserError(
                f"{path}: appearance_model takes {inputs[0].type} {inputs[0].shape} (it must take "
                "one square RGB picture of floats, as [1, 3, side, side] or [1, side, side, 3])"
            )
        self._name, self._size = inputs[0].name, sides[0] or DEFAULT_SIZE
        values = self._run(np.zeros((self._size, self._size, 3), np.float32)).size
        if values > MAX_VALUES:
            raise UserError(
                f"{path}: appearance_model gives {values} values a face (use a model whose first "
                f"output has at most {MAX_VALUES})"
            )

    def __call__(self, picture: Picture, mesh: Mesh) -> list[float]:
        size = self._size
        rgb = picture.crop(mesh.next_window().zoomed(FACE_ZOOM), size + size % 2)[:size, :size]
        return _unit_length(self._run(rgb.astype(np.float32) / np.float32(127.5) - 1))

    def _run(self, rgb: Singles) -> Singles:
        batch = (rgb.transpose(2, 0, 1) if self._channels_first else rgb)[None]
        return np.asarray(self._session.run(None, {self._name: batch})[0], np.float32).ravel()


def _unit_length(vector: Singles) -> list[float]:
    exact = vector.astype(float)
    rounded: list[float] = (exact / (np.linalg.norm(exact) or 1)).round(4).tolist()
    return rounded
