import type { Host } from '#agent/api/host.ts'
import { errorLines } from '#agent/formats/log-lines.ts'
import { addonOf } from '#agent/kubeadm/addon-pods.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { readJournal } from '#agent/os/journal.ts'
import { within } from '#lib/stopping.ts'
import { CONTAINERS_SECONDS, defineCollector, WITH_KUBELET } from '../../collector.ts'
import { failingPodsIn, type FailingPod } from './failing-pods.ts'

const [RECENT_SECONDS, MOST_LINES] = [90, 3000]
const MOST_ERRORS = 10
const MOST_PODS = 20
/** A healthy kubelet logs these as errors. */
const ROUTINE = /path does not exist, ignoring|Nameserver limits exceeded/

/** What kubelet has complained of in the last minute and a half. */
export const kubeletLog = defineCollector({ on: WITH_KUBELET }, async ({ host }) => {
  const entries = await readJournal(host, MOST_LINES, '--unit', 'kubelet.service', `--since=-${RECENT_SECONDS}s`)
  const failing = failingPodsIn(entries)
  return {
    errors: errorLines(entries.flatMap(({ text }) => (ROUTINE.test(text) ? [] : text.split('\n')))).slice(-MOST_ERRORS),
    failingPods:
      failing.length > 0 ? await within(CONTAINERS_SECONDS, stillFailing(host, failing)).catch(() => []) : [],
  }
})

/** A user's container that cannot start is no fault of the node. */
async function stillFailing(host: Host, failing: FailingPod[]) {
  const runtime = host.containers()
  const sandboxes = await runtime.sandboxes()
  const ready = sandboxes.filter((sandbox) => sandbox.ready)
  const { rootDir } = readKubelet(host)
  const all = failing.map(async (pod) => {
    // A static pod's uid is a hash, without dashes.
    const part = addonOf(pod) ?? (pod.uid.includes('-') ? undefined : pod.name)
    const hasSandbox = ready.some((sandbox) => sandbox.pod.uid === pod.uid)
    if (!host.files.stat(`${rootDir}/pods/${pod.uid}`)) return []
    if (!pod.container) return hasSandbox || ready.some(({ created }) => created > pod.last) ? [] : { ...pod, part }
    if (!part || !hasSandbox) return []
    const instances = await runtime.containers(pod.container)
    return instances.some((each) => each.pod.uid === pod.uid && each.created > pod.last) ? [] : { ...pod, part }
  })
  return (await Promise.all(all)).flat().slice(0, MOST_PODS)
}
