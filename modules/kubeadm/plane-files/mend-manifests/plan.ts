import type { Change, Host, Planner, Wait } from '#agent/api/plan.ts'
import { readLastRun } from '#agent/kubeadm/last-run.ts'
import { findLostManifests, obstacleToRebuild } from '#agent/kubeadm/lost-manifests.ts'
import { writeFiles } from '#agent/kubeadm/repair-state.ts'
import { listContainers, staticPodSettles } from '#agent/kubeadm/running-pods.ts'
import { runningService } from '#agent/kubeadm/running-service.ts'
import { findStaticPod, type StaticPod } from '#agent/kubeadm/static-pods.ts'
import { once, unique } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import { CONTROL_PLANE } from '#protocol/control-plane.ts'
import { describeCure, type Cure } from '#protocol/manifest-cure.ts'
import { readClusterRecords } from '../cluster-records.ts'
import { cureManifest, OWED } from '../cures.ts'
import { faultsOfPod, podsToVerify } from '../outlook.ts'
import { asPod, rebuild } from './rebuild.ts'
import type * as specs from './spec.ts'

const ADVICE = 'That is for a person to decide. `nodemend doctor` says what can be done.'
/** A component that rejects a flag ends well within this. */
const STAYS_UP_MS = 5000

export const mendManifests: Planner<typeof specs.mendManifests> = async (
  { etcd_data_dir, preflight, earlier = [] },
  host,
) => {
  const readRecords = once(() => readClusterRecords(host, etcd_data_dir))
  const allLost = findLostManifests(host)
  const left = allLost.flatMap(({ name, path }) => (CONTROL_PLANE.includes(name) ? [] : `${path} is not a valid pod`))
  const [writes, warnings, mended]: [Change[], string[], string[]] = [[], [], []]
  const owed = OWED.read(host)?.cures ?? []
  for (const name of CONTROL_PLANE) {
    let pod = findStaticPod(host, name)
    const [lost, reasons] = [allLost.find((each) => each.name === name), [] as string[]]
    if (pod?.stopped) continue
    if (lost) {
      const obstacle = etcd_data_dir && !lost.elsewhere && !lost.standIn ? undefined : obstacleToRebuild(host, lost)
      if (obstacle)
        refuse(`${lost.path} ${lost.absence ?? 'is not a valid pod'}, and cannot simply be written again`, obstacle)
      const rebuilt = await rebuild(host, lost, readRecords)
      pod = asPod(lost, rebuilt.text)
      reasons.push(rebuilt.why)
      warnings.push(...rebuilt.warnings)
    }
    if (!pod) continue
    const faults = await faultsOfPod(host, pod)
    const cures = faults.flatMap(({ cure }) => cure ?? [])
    left.push(...faults.flatMap(({ problem, cure }) => (cure ? [] : problem)))
    if (!lost && cures.length === 0) continue
    owed.push(...cures.map((cure) => ({ component: name, cure })))
    warnings.push(...cures.flatMap(consequenceOf))
    writes.push(
      ...write(host, pod, cures.reduce(cureManifest, pod.text), unique([...reasons, ...cures.map(describeCure)])),
    )
    mended.push(name)
  }
  if (left.length > 0 && mended.length + earlier.length === 0) refuse(left.join('; '), ADVICE)
  if (preflight) return { result: { mended: [], pods: [] } }

  const all = unique([...earlier, ...mended])
  const hasKubelet = host.live && all.length > 0 && (await runningService(host, 'kubelet')) !== undefined
  const unstarted = host.live && !hasKubelet ? [`that ${mended.join(', ')} starts, since kubelet is not running`] : []
  return {
    changes: [...(owed.length > 0 ? OWED.write(host, { cures: owed }) : []), ...writes],
    waits: hasKubelet && mended.length > 0 ? [starts(host, mended)] : [],
    warnings,
    unverified: mended.length > 0 ? unstarted : left.map((problem) => `that the control plane works, since ${problem}`),
    result: async () => ({ mended, pods: hasKubelet ? await podsToVerify(host, all) : [] }),
  }
}

function write(host: Host, { path }: StaticPod, content: string, reasons: string[]): Change[] {
  const mode = host.files.stat(path)?.mode ?? 0o600
  return writeFiles(host, [{ path, content, mode }], 0o755).map((change) =>
    change.kind === 'write' ? { ...change, secret: false, mends: true, why: reasons.join('; ') } : change,
  )
}

function consequenceOf(cure: Cure): string[] {
  const isPlugin = cure.kind === 'item' && cure.flag === 'enable-admission-plugins' && !cure.to
  return isPlugin ? [`This version has no admission plugin ${cure.item}, so nothing enforces what that did.`] : []
}

/** It also ends when a pod shows its next fault. A pod cannot be healthy while what it depends on is down elsewhere. */
function starts(host: Host, names: string[]): Wait {
  const podsNow = () => names.flatMap((name) => findStaticPod(host, name) ?? [])
  return {
    ...staticPodSettles(host, names[0]!),
    what: `${names.join(', ')} to start`,
    every: 1,
    async evidence() {
      const runs = await Promise.all(podsNow().map((pod) => readLastRun(host, pod).catch(() => undefined)))
      return runs
        .flatMap((run) => (run ? [`${run.log} ends:`, ...run.lines.slice(-3).map((line) => line.slice(0, 600))] : []))
        .join('\n')
    },
    async until() {
      const pods = podsNow()
      for (const pod of pods) if ((await faultsOfPod(host, pod)).some(({ cure }) => cure)) return true
      const workable = await podsToVerify(host, names)
      for (const pod of pods.filter(({ name }) => workable.includes(name))) {
        const canBeHealthy = await hasBackend(host, pod.name).catch(() => false)
        const state = await staticPodSettles(host, pod.name, canBeHealthy).until()
        if (state !== true) return `${pod.name}: ${state}`
        const [{ started = 0 } = {}] = await listContainers(host, pod)
        if (!canBeHealthy && Date.now() - started < STAYS_UP_MS) return `${pod.name}: it has only just started`
      }
      return true
    },
  }
}

async function hasBackend(host: Host, component: string): Promise<boolean> {
  if (component === 'etcd' || component === 'kube-apiserver') return (await host.etcd().health()) === true
  return Boolean(await host.api().text('/readyz'))
}
