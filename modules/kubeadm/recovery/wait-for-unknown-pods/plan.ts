import type { Host, Planner } from '#agent/api/plan.ts'
import { fullName, type Pod } from '#agent/formats/kube-objects.ts'
import { listSome } from '#lib/words.ts'
import type * as specs from './spec.ts'

export const listRunningPods: Planner<typeof specs.listRunningPods> = async (_args, host) => ({
  result: { uids: (await runningPods(host)).map(({ uid }) => uid) },
})

export const findUnknownPods: Planner<typeof specs.findUnknownPods> = async ({ node, uids }, host) => {
  const known = await host.api().list<Pod>('/api/v1/pods', { fieldSelector: `spec.nodeName=${node}` })
  return { result: { uids: uids.filter((uid) => !known.some(({ metadata }) => metadata.uid === uid)) } }
}

export const waitForUnknownPods: Planner<typeof specs.waitForUnknownPods> = ({ uids, timeout }, host) => {
  const until = async () => {
    const left = (await runningPods(host)).filter(({ uid }) => uids.includes(uid))
    return left.length === 0 || `${listSome(left.map(fullName))} still running`
  }
  const hint = 'Look at `journalctl -u kubelet`.'
  return { waits: [{ what: 'the pods that the API does not know to end', timeout, hint, until }] }
}

async function runningPods(host: Host) {
  const sandboxes = await host.containers().sandboxes()
  return sandboxes.flatMap(({ ready, annotations, pod }) =>
    ready && annotations['kubernetes.io/config.source'] === 'api' ? pod : [],
  )
}
