const find = (id) => document.getElementById(id)

export function render({ model }) {
  const tabs = model.views.map(([view, title]) =>
    element("button", { role: "tab", name: view, onclick: () => (model.view = view) }, title),
  )
  watch(model, ["view"], () => {
    for (const tab of tabs) tab.ariaSelected = tab.name === model.view
    for (const page of document.querySelectorAll("[data-view]")) {
      page.classList.toggle("shown", page.dataset.view === model.view)
    }
    document.querySelector("main").scrollTop = 0
  })
  watch(model, ["corpus", "simulated", "stale", "signature"], () => {
    find("corpus").textContent = model.corpus
    find("simulated").hidden = !model.simulated
    find("signature").textContent = model.signature
    find("content").classList.toggle("stale", model.stale)
  })
  watch(model, ["query"], () => history.replaceState(null, "", location.pathname + (model.query && `?${model.query}`)))
  model.on("ended", () => {
    document.body.style.display = "none"
    if (!window.loggingOut) location.reload()
  })
  model.document.on_event("connection_lost", () => (find("offline").hidden = false))
  return element("div", { role: "tablist" }, ...tabs)
}
