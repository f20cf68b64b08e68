import type { NodeAddresses } from '../../../../protocol/address-mapping.ts'
import type { Change } from '../../../../protocol/change.ts'
import type { kubeletServingRequest as spec } from '../../../../protocol/modules/addresses.ts'
import { parseAddress } from '../../../formats/address.ts'
import { namesOf, readSigningRequest } from '../../../formats/certificate.ts'
import { nodePath, type KubeObject, type Node } from '../../../formats/kube-objects.ts'
import type { Host } from '../../../host/host.ts'
import type { Module } from '../../module.ts'

interface SigningRequest extends KubeObject {
  spec: { request: string; signerName?: string; username?: string; usages?: string[] }
  status?: { conditions?: unknown[] }
}

const SERVING_USAGES = ['digital signature', 'key encipherment', 'server auth']

export const kubeletServingRequest: Module<typeof spec> = async ({ node, approve }, host) => {
  const [address] = node.wanted
  if (!node.serving_bootstrap || !address) return {}
  const registered = await host
    .api()
    .get<Node & { status: { daemonEndpoints?: { kubeletEndpoint?: { Port?: number } } } }>(nodePath(node.name))
  const port = registered?.status.daemonEndpoints?.kubeletEndpoint?.Port || 10250
  const isServed = () =>
    host
      .network()
      .servedCertificate(address, port)
      .then(
        (served) => namesOf(served).includes(address),
        () => false,
      )
  if (await isServed()) return {}

  const pending = async () => {
    // A Node that has just been registered gets its addresses shortly before kubelet asks.
    const listed = (await host.api().get<Node>(nodePath(node.name)))?.status?.addresses ?? []
    const hostNames = listed.map((each) => each.address).filter((name) => !parseAddress(name))
    return pendingRequests(host, node, hostNames)
  }
  const hint = `See \`kubectl get csr\`, and \`journalctl -u kubelet\` on ${node.name}.`
  if (!approve) {
    const until = async () => (await pending()).length > 0 || (await isServed()) || 'it has made none'
    return {
      waits: [
        { what: `the kubelet of ${node.name} to ask for a certificate for ${address}`, timeout: 120, hint, until },
      ],
    }
  }
  const approval = { type: 'Approved', status: 'True', reason: 'NodeAddressChanged', message: 'Approved by nodemend' }
  const changes = (await pending()).map((path): Change => ({
    kind: 'api-patch',
    path,
    subresource: 'approval',
    edits: [{ at: ['status', 'conditions'], to: [approval] }],
  }))
  const until = async () => (await isServed()) || 'it serves another'
  return {
    changes,
    waits: [{ what: `the kubelet of ${node.name} to serve a certificate for ${address}`, timeout: 120, hint, until }],
  }
}

/** The paths of the requests that this node has made for nothing but its own names and present addresses. */
async function pendingRequests(
  host: Host,
  { name, wanted, held = [] }: NodeAddresses,
  hostNames: string[],
): Promise<string[]> {
  const user = `system:node:${name}`
  const isExpected = ({ spec: { request, signerName, username, usages = [] }, status }: SigningRequest) => {
    const fromNode = username === user && signerName === 'kubernetes.io/kubelet-serving'
    if (status?.conditions?.length || !fromNode || !usages.every((usage) => SERVING_USAGES.includes(usage)))
      return false
    const { subject, names } = readSigningRequest(Buffer.from(request, 'base64').toString())
    const own = [name, ...hostNames, ...held]
    return (
      String(subject.toSorted()) === String([user, 'system:nodes'].sort()) &&
      names.includes(wanted[0]!) &&
      names.every((each) => own.includes(each))
    )
  }
  for (const version of ['v1', 'v1beta1']) {
    const path = `/apis/certificates.k8s.io/${version}/certificatesigningrequests`
    const requests = await host.api().list<SigningRequest>(path)
    if (requests.length > 0) return requests.filter(isExpected).map(({ metadata }) => `${path}/${metadata.name}`)
  }
  return []
}
