// The facts of a node with a fault in the configuration of kubelet or the runtime.

const report = (service, kind, { runsOnOldSettings = false, ...more }) => ({
  service,
  runsOnOldSettings,
  faults: kind
    ? [{ kind, subject: 'it', message: kind, evidence: [], advice: 'Mend it.', isCurable: true, ...more }]
    : [],
})

export const inKubelet = (node, kind, more = {}) => (node.kubeletFaults = report('kubelet', kind, more))
export const inRuntime = (node, kind, more = {}) => (node.runtimeFaults = report('containerd', kind, more))

/** With all that follows from a kubelet that cannot start. */
export function stopsKubelet({ w1, cp1 }, kind, more = {}) {
  inKubelet(w1, kind, more)
  w1.system.kubelet = 'activating (auto-restart)'
  cp1.cluster.nodes[3].notReady = 'silent'
}

export function stopsRuntime(nodes, kind, more = {}) {
  stopsKubelet(nodes, undefined)
  inRuntime(nodes.w1, kind, more)
}

export const fixes = (id, playbook, severity = 'error') => `${severity} ${id} w1 run ${playbook} --limit w1`
