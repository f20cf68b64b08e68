import type { Host } from '#agent/api/host.ts'
import { joinHostPort, splitHostPort } from '#agent/formats/address.ts'
import { resolveOn } from '#agent/kubeadm/api-route.ts'
import { nodeName } from '#agent/kubeadm/kubelet.ts'
import { refuse } from '#lib/errors.ts'
import { askForClusterInfo } from '../reset/api-access.ts'

/** As `kubernetes`, a name that every API server has: a new endpoint is not in the certificates yet. */
export async function checkWayToApi(host: Host, endpoint: string, ca: string, fallback: string[] = []) {
  const { host: name, port } = splitHostPort(endpoint)
  const [first] = [...(await resolveOn(host, name)), ...fallback]
  const answer = first
    ? await askForClusterInfo(host, joinHostPort(first, port), { ca }, 'kubernetes')
    : 'that name does not resolve'
  if (answer !== true)
    refuse(
      `${nodeName(host)} does not reach the API at ${endpoint}: ${answer}`,
      "Check the name, the firewall and that host's clock.",
    )
}
