function cosines(controls, data) {
  const key = element("p", "Each name has its family's colour, as in the figures above, and is followed by its script.");
  return [key, ...cosineMatrix(controls, "estimator", data)];
}
