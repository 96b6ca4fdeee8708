"""Makers of random models. Importing a module registers its makers."""

from . import floats, quantized
from .network import MAKERS, Network

__all__ = ["MAKERS", "Network", "floats", "quantized"]
