// Links to the study's PDFs and records, if they are beside the page. Its address cannot tell, since the folder may be
// renamed or served from anywhere, so the page tries to load the smallest of its figures from there.
function linkFiles() {
  const beside = (path) => path.split("/").slice(1).map(encodeURIComponent).join("/");
  const [smallest] = [...document.querySelectorAll("img[data-path]")].sort((a, b) => a.src.length - b.src.length);
  return new Promise((done) => {
    if (!smallest) return done();
    const trial = Object.assign(new Image(), { src: beside(smallest.dataset.path), onerror: done });
    trial.onload = () => {
      if (`${trial.naturalWidth}x${trial.naturalHeight}` === smallest.dataset.size) { // or it is another study's
        document.documentElement.classList.add("beside-files");
        for (const name of document.querySelectorAll("[data-file]")) {
          name.replaceChildren(Object.assign(element("a", name.textContent), { href: beside(name.dataset.file) }));
        }
      }
      done();
    };
  });
}
