function heatmap(controls, data) {
  return cosineMatrix(controls, "metric", data);
}
