import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { withTexts } from '#agent/kubeadm/node-config/examine.ts'
import { objectionsOf } from '#agent/kubeadm/node-config/kubelet-verdict.ts'
import { runningService, serviceRuns } from '#agent/kubeadm/running-service.ts'
import { changedSince } from '#agent/kubeadm/stale-credentials.ts'
import type { Dict } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import { describeSettings, lacking, leavesOf, withConfig } from '../config-text.ts'
import { withGates } from '../gates.ts'
import type * as specs from './spec.ts'

/** kubelet would start with another value of these, and lose its pods. */
const UNSAFE = ['cgroupDriver', 'staticPodPath', 'containerRuntimeEndpoint', 'kind', 'apiVersion']

export const kubeletSettings: Planner<typeof specs.kubeletSettings> = async ({ config, feature_gates }, host) => {
  const settings = withGates(config, feature_gates)
  const { configFiles, isConfigLost, config: present } = readKubelet(host)
  const [path] = configFiles as [string]
  const text = host.files.readText(path)
  if (text === undefined || isConfigLost)
    refuse(`kubelet's ${path} is missing or damaged`, '`nodemend run fix-kubelet` repairs it.')
  const [unsafe] = lacking(present as Dict, settings).find(([[key]]) => UNSAFE.includes(key!))?.[0] ?? []
  if (unsafe) refuse(`nodemend does not change kubelet's ${unsafe} under running pods`, 'Use roll-out, which drains.')
  const content = withConfig(text, settings)
  await refuseUnlessTaken(host, path, content, settings)
  const running = host.live ? await runningService(host, 'kubelet') : undefined
  const stale = running && changedSince(host, [path], running.started)
  const restart: Change = { kind: 'unit', action: 'restart', name: 'kubelet' }
  const write: Change = { kind: 'write', path, content, why: describeSettings(text, settings) }
  const changes = content === text ? (stale ? [{ ...restart, why: `it ${stale}` }] : []) : [write, restart]
  return { changes, waits: [{ ...serviceRuns(host, 'kubelet'), timeout: 30 }] }
}

async function refuseUnlessTaken(host: Host, path: string, content: string, settings: Dict): Promise<void> {
  const files = withTexts(host.files, new Map([[host.files.realpath(path), content]]))
  const { flags, config, configFiles } = readKubelet({ files })
  const [overridden] = lacking(config as Dict, settings)
  if (overridden)
    refuse(`${overridden[0].join('.')} is overridden in ${configFiles.slice(1).join(' or ')}`, 'Remove it there.')
  const bare = (name: string) => name.replaceAll('-', '').toLowerCase()
  for (const key of Object.keys(settings)) {
    const flag = Object.keys(flags).find((name) => bare(name) === bare(key))
    // Feature gates are merged one by one.
    const gates = key === 'featureGates' && Object.keys(settings[key] ?? {})
    if (flag && (!gates || gates.some((gate) => flags[flag]!.includes(`${gate}=`))))
      refuse(`kubelet's flag --${flag} overrides ${key}`, 'Remove that flag. `systemctl cat kubelet` leads to it.')
  }
  if (content === host.files.readText(path)) return
  const { verdict, unknown } = await objectionsOf(host, files)
  if (verdict && verdict.stage !== 'none') refuse(`kubelet would not start: ${verdict.error}`, 'Correct that setting.')
  const typo = unknown.find((name) => leavesOf(settings).some(([at]) => `${at.join('.')}.`.startsWith(`${name}.`)))
  if (typo) refuse(`kubelet has no setting ${typo}`, 'Check its spelling, and the version that brought it.')
}
