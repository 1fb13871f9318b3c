"""Trees and heat maps. Each is laid out once as a `Scene`, then written as SVG or PDF."""

from .api import Markup, render, render_heatmap

__all__ = ["Markup", "render", "render_heatmap"]
