// What a control plane has that `kubeadm join` would not give to the next.
import type { Host } from '#agent/api/host.ts'
import { flagValues } from '#agent/formats/pod-edits.ts'
import { readClusterConfiguration } from '#agent/kubeadm/kubeadm-config.ts'
import { isKubeadmsVolume } from '#agent/kubeadm/manifest-edits.ts'
import { controlPlanePods, hostPathOf, type StaticPod } from '#agent/kubeadm/static-pods.ts'
import { isWithin } from '#agent/os/files.ts'
import { refuse } from '#lib/errors.ts'
import { installedPath, versionOf } from '../../releases/programs.ts'
import { ISSUED, pkiDirOf, SHARED_KEYS } from '../../reset/pki.ts'
import { apiEndpointOf, findHandEdits } from '../../settings/hand-edits.ts'
import { extraVolumesOf, pathsIn } from '../../settings/mounts.ts'
import { readCopies } from '../copied-files.ts'
import type { PlanePattern } from '../model.ts'

/** Each member has its own. */
const IDENTITY =
  /^(?:name|force-new-cluster|advertise-address|(?:initial-)?advertise-\w+-urls|listen-(?:client|peer)-urls)$/
/** The new host has its own. */
const SYSTEM = /^\/(?:usr|lib|etc\/(?:ssl|pki|localtime|hosts|resolv\.conf)|proc|sys|dev|run|var\/(?:run|log))(?:\/|$)/

export async function readPattern(host: Host): Promise<PlanePattern> {
  const { text } = (await readClusterConfiguration(host))!
  const version =
    (await versionOf(host, 'kubeadm')) ?? refuse('The peer has no kubeadm', 'Choose another with `-e peer=HOST`.')
  const pods = controlPlanePods(host)
  const edits: PlanePattern['edits'] = {}
  for (const pod of pods) {
    const found = await findHandEdits(host, pod, text, [{ program: installedPath(host, 'kubeadm'), version }])
    edits[pod.name] = found.edits.filter(({ at: [part, name] }) => part !== 'flag' || !IDENTITY.test(name!))
  }
  const files = readCopies(
    host,
    pods.flatMap((pod) => neededBy(host, pod)),
  ).filter(({ path }) => !isKubeadms(host, path))
  return { ...apiEndpointOf(host), edits, files }
}

/** Such a file may name another, so the rest of a volume that is only read comes too. */
function neededBy({ files }: Host, pod: StaticPod): string[] {
  const named = pathsIn(flagValues(pod.pod)).flatMap(({ path, isWritten }) => (isWritten ? [] : hostPathOf(pod, path)))
  const volumes = extraVolumesOf(pod.pod).filter(({ name, readOnly }) => readOnly && !isKubeadmsVolume(name))
  const isNarrow = (path: string) =>
    !SYSTEM.test(path) && !isWithin('/etc/kubernetes', path) && path.lastIndexOf('/') > 0
  return [
    ...named.filter((path) => files.stat(path)?.type === 'file'),
    ...volumes.map(({ hostPath }) => hostPath).filter(isNarrow),
  ]
}

function isKubeadms(host: Host, path: string): boolean {
  const pki = pkiDirOf(host)
  const name = isWithin(path, pki) ? path.slice(pki.length + 1) : ''
  return (
    SHARED_KEYS.test(name) ||
    ISSUED.test(name) ||
    /^\/etc\/kubernetes\/(?:controller-manager|scheduler)\.conf$/.test(path)
  )
}
