import { errorLines } from '#agent/formats/log-lines.ts'
import { runningService } from '#agent/kubeadm/running-service.ts'
import { readJournal } from '#agent/os/journal.ts'
import { messageOf } from '#lib/errors.ts'
import { within } from '#lib/stopping.ts'
import { defineCollector, RUNTIME_SECONDS, WITH_KUBELET } from '../collector.ts'

const [START_SECONDS, MOST_LINES] = [60, 1000]
/** Others, such as the snapshotters for other file systems, fail on every host. */
const NEEDED_PLUGIN = /failed to load plugin.*io\.containerd\.(?:metadata\.v1|grpc\.v1\.cri|cri\.v1)/

/** Why the containerd that runs serves no CRI, as it logged at its start. */
export const criErrors = defineCollector({ on: WITH_KUBELET }, async ({ host }) => {
  const answer = await within(RUNTIME_SECONDS, host.containers().sandboxes()).then(() => '', messageOf)
  const service = answer.includes('unknown service') && (await runningService(host, 'containerd'))
  if (!service) return []
  const until = `--until=@${Math.round(service.started / 1000) + START_SECONDS}`
  const entries = await readJournal(host, MOST_LINES, '--unit', 'containerd.service', `_PID=${service.pid}`, until)
  return errorLines(entries.map(({ text }) => text).filter((text) => NEEDED_PLUGIN.test(text)))
})
