import { messageOf } from '#lib/errors.ts'
import type { Host } from '../api/host.ts'
import type { Wait } from '../api/plan.ts'
import { isReady, podPath, type Node, type Pod } from '../formats/kube-objects.ts'

const AT_ONCE = 16
const NO_POD = 'no pod runs there'

/** Until this API server can fetch a pod's log from that node, or else from every Ready node that runs a pod. */
export function logsWork(host: Host, node?: string): Wait {
  const proven = new Set<string>()
  return {
    what: `pod logs from ${node ?? 'every Ready node'} through the API`,
    timeout: 90,
    hint: 'The API server must reach port 10250 of the node directly. `nodemend doctor` looks for the usual causes.',
    async until() {
      if (node) return tryLogs(host, node)
      const nodes = (await host.api().list<Node>('/api/v1/nodes')).filter(isReady)
      const pending = nodes.map(({ metadata }) => metadata.name).filter((name) => !proven.has(name))
      while (pending.length > 0) {
        const names = pending.splice(0, AT_ONCE)
        const outcomes = await Promise.all(names.map((name) => tryLogs(host, name)))
        const failed = outcomes.findIndex((outcome) => outcome !== true && outcome !== NO_POD)
        if (failed >= 0) return `${names[failed]}: ${outcomes[failed]}`
        names.forEach((name) => proven.add(name))
      }
      return nodes.length > 0 || 'no node is Ready'
    },
  }
}

/** One attempt: true, or what went wrong. */
export async function tryLogs(host: Host, node: string): Promise<true | string> {
  const api = host.api()
  const pods = await api.list<Pod>('/api/v1/pods', { fieldSelector: `spec.nodeName=${node},status.phase=Running` })
  const logs = pods.flatMap(({ metadata, status }) => {
    const container = status?.containerStatuses?.find(({ state }) => state?.running)
    return container && !metadata.deletionTimestamp ? `${podPath(metadata)}/log?container=${container.name}` : []
  })
  const log = logs.find((path) => path.includes('/kube-system/')) ?? logs[0]
  if (!log) return NO_POD
  return api.text(`${log}&tailLines=1&limitBytes=64`).then(() => true as const, messageOf)
}
