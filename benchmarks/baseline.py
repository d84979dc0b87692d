"""The peer: a line fit animated the usual way, with st.plotly_chart and 200 Plotly frames."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from plotly.subplots import make_subplots

lr = float(st.text_input("Learning rate", "0.01"))
rng = np.random.default_rng(0)
x = rng.uniform(-2, 3, 100)
y = 2.4 * x + 3 + rng.normal(0, 1.5, 100)

path = np.zeros((1001, 2))
for k in range(1000):
    errors = path[k, 0] * x + path[k, 1] - y
    path[k + 1] = path[k] - lr * 2 * np.array([errors @ x, errors.sum()]) / len(x)
loss = ((path[:, :1] * x + path[:, 1:] - y) ** 2).mean(axis=1)
ws, bs, ends = np.linspace(-2, 6, 80), np.linspace(-1, 7, 80), np.array([-2.0, 3.0])
heights = ((ws[None, :, None] * x + bs[:, None, None] - y) ** 2).mean(axis=2)


def moving(k: int) -> list[go.Scatter]:
    return [
        go.Scatter(x=ends, y=path[k, 0] * ends + path[k, 1], mode="lines"),
        go.Scatter(x=path[: k + 1, 0], y=path[: k + 1, 1], mode="lines"),
        go.Scatter(x=np.arange(k + 1.0), y=loss[: k + 1], mode="lines"),
    ]


figure = make_subplots(rows=1, cols=3)
figure.add_trace(go.Scatter(x=x, y=y, mode="markers"), 1, 1)
figure.add_trace(go.Contour(x=ws, y=bs, z=heights, showscale=False), 1, 2)
for column, trace in enumerate(moving(0), 1):
    figure.add_trace(trace, 1, column)
figure.frames = [go.Frame(data=moving(k), traces=[2, 3, 4]) for k in range(5, 1001, 5)]
at_full_speed = {"frame": {"duration": 0, "redraw": True}, "transition": {"duration": 0}}
play = {"label": "Play", "method": "animate", "args": [None, at_full_speed]}
figure.update_layout(title=f"rate {lr}", showlegend=False, updatemenus=[{"type": "buttons", "buttons": [play]}])
st.plotly_chart(figure)
