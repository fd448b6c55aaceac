"""scikit-learn's estimator protocol. Its base class would take a second to import, and may not be installed."""

import inspect
import sys
from typing import Any, Self

from ._core import InputError


class Estimator:
    """The constructor's named arguments are attributes, and its further keywords are in `_settings`."""

    _settings: dict[str, Any]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments."""
        return {**{name: getattr(self, name) for name in _defaults(type(self))}, **self._settings}

    def set_params(self, **params: Any) -> Self:
        """Changes the constructor's arguments. They are checked by the next `fit`."""
        for name, value in params.items():
            if name in _defaults(type(self)):
                setattr(self, name, value)
            else:
                self._settings = {**self._settings, name: value}
        return self

    def get_metadata_routing(self) -> Any:
        """Asks scikit-learn's routers for `groups` and `sample_weight`."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.fit.add_request(param="groups", alias=True)
        for method in (request.fit, request.score):
            method.add_request(param="sample_weight", alias=True)
        return request

    def __repr__(self) -> str:
        defaults = {name: repr(value) for name, value in _defaults(type(self)).items()}
        changed = (
            f"{name}={it!r}" for name, it in self.get_params().items() if repr(it) != defaults.get(name)
        )
        return f"{type(self).__name__}({', '.join(changed)})"

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags, Tags, TargetTags

        targets = TargetTags(required=True, multi_output=True)
        return Tags(estimator_type="regressor", target_tags=targets, regressor_tags=RegressorTags())


def not_fitted() -> Exception:
    """Whoever catches scikit-learn's own error has imported it."""
    kind = getattr(sys.modules.get("sklearn.exceptions"), "NotFittedError", InputError)
    return kind("this Regressor is not fitted yet; call `fit` first")


def _defaults(kind: type) -> dict[str, Any]:
    arguments = inspect.signature(kind).parameters.values()
    return {it.name: it.default for it in arguments if it.kind is not it.VAR_KEYWORD}
