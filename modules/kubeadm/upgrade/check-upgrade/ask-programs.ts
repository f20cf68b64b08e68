// Puts the node's flags and feature gates to the programs of a new version.
import type { Host } from '#agent/api/host.ts'
import { flagValues, withEdits } from '#agent/formats/pod-edits.ts'
import { askImage, type Flags } from '#agent/kubeadm/image-program.ts'
import { KUBEADM_FLAGS } from '#agent/kubeadm/kubelet-command.ts'
import { withTexts } from '#agent/kubeadm/node-config/examine.ts'
import { objectionsOf } from '#agent/kubeadm/node-config/kubelet-verdict.ts'
import { fetchedPath } from '../../releases/programs.ts'
import { kubeadmsPod } from '../../settings/hand-edits.ts'
import { withoutDroppedFlags } from '../kubelet-flags.ts'
import type { ClusterStatus } from '../model.ts'
import { fetchedKubeadm, type manifestEdits } from '../node-edits.ts'
import type { Problem } from './rules.ts'

type Manifests = Awaited<ReturnType<typeof manifestEdits>>

const [check, remedy] = ['flags', '`nodemend run reconfigure` removes a flag or a feature gate.']

/** The pods as the upgrade to that version would leave them. */
export function podsAt(host: Host, manifests: Manifests, { configuration }: ClusterStatus, version: string) {
  const how = fetchedKubeadm(host, version)
  return Promise.all(
    manifests.map(async ({ pod, edits }) => withEdits(await kubeadmsPod(host, pod.name, configuration, how), edits)),
  )
}

export async function askControlPlane(
  host: Host,
  pods: Awaited<ReturnType<typeof podsAt>>,
  { kubeProxy }: ClusterStatus,
  version: string,
) {
  const problems: Problem[] = []
  const ask = async (subject: string, program: string, image: string, flags: Flags) => {
    const { objections, unasked } = await askImage(host, image, program, flags)
    problems.push(...objections.map((said) => ({ check, what: `${subject} says: ${said}`, remedy })))
    if (unasked)
      problems.push({
        check,
        what: `${subject} could not be asked about its flags: ${unasked}`,
        remedy: 'That needs ctr, or podman with CRI-O.',
      })
  }
  for (const pod of pods) {
    const [name, image] = [pod.metadata.name, pod.spec.containers[0]!.image!]
    await ask(name === 'etcd' ? `the etcd of ${version}` : `${name} ${version}`, name, image, flagValues(pod))
    // kube-proxy has the same gates, and does not look at them until it starts in earnest.
    if (name === 'kube-controller-manager' && kubeProxy?.gates.length)
      await ask(`kube-proxy ${version}`, name, image, { 'feature-gates': [kubeProxy.gates.join()] })
  }
  return problems
}

export async function askKubelet(host: Host, version: string): Promise<Problem[]> {
  const flags = withoutDroppedFlags(host.files, version)
  const files = withTexts(host.files, new Map([[host.files.realpath(KUBEADM_FLAGS), flags]]))
  const { verdict } = await objectionsOf(host, files, fetchedPath(host, version, 'kubelet'))
  if (!verdict)
    return [
      {
        check,
        what: `kubelet ${version} could not be asked about its settings`,
        remedy: 'Look at `systemctl cat kubelet`.',
      },
    ]
  if (verdict.stage === 'none') return []
  const instead = 'Remove that flag from where `systemctl cat kubelet` leads.'
  return [
    { check, what: `kubelet ${version} says: ${verdict.error}`, remedy: verdict.stage === 'flags' ? instead : remedy },
  ]
}
