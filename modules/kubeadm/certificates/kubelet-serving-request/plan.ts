import type { Change, Host, Planner, Wait } from '#agent/api/plan.ts'
import { parseAddress } from '#agent/formats/address.ts'
import { namesOf } from '#agent/formats/certificate.ts'
import { nodePath, type KubeObject, type Node } from '#agent/formats/kube-objects.ts'
import { readSigningRequest } from '#agent/formats/reissue.ts'
import type * as specs from './spec.ts'

interface SigningRequest extends KubeObject {
  spec: { request: string; signerName?: string; username?: string; usages?: string[] }
  status?: { conditions?: unknown[] }
}

type NodeWithPort = Node & { status: { daemonEndpoints?: { kubeletEndpoint?: { Port?: number } } } }

const SERVING_USAGES = ['digital signature', 'key encipherment', 'server auth']

export const kubeletServingRequest: Planner<typeof specs.kubeletServingRequest> = async ({ node, approve }, host) => {
  const [address] = node.wanted
  if (!node.serving_bootstrap || !address) return {}
  const registered = await host.api().get<NodeWithPort>(nodePath(node.name))
  const port = registered?.status.daemonEndpoints?.kubeletEndpoint?.Port || 10250
  const isServed = async () => {
    const network = host.network()
    const served = await network.servedCertificate(address, port).catch(() => undefined)
    return served !== undefined && namesOf(served).includes(address)
  }
  if (await isServed()) return {}

  const pending = async () => {
    // A Node that has just been registered gets its addresses shortly before kubelet asks.
    const listed = (await host.api().get<Node>(nodePath(node.name)))?.status?.addresses ?? []
    const hostNames = listed.map((each) => each.address).filter((name) => !parseAddress(name))
    return pendingRequests(host, node, hostNames)
  }
  const hint = `See \`kubectl get csr\`, and \`journalctl -u kubelet\` on ${node.name}.`
  const waitUntil = (goal: string, until: Wait['until']) => [
    { what: `the kubelet of ${node.name} to ${goal} a certificate for ${address}`, timeout: 120, hint, until },
  ]
  const hasAsked = async () => (await pending()).length > 0 || (await isServed()) || 'it has made none'
  if (!approve) return { waits: waitUntil('ask for', hasAsked) }

  const approval = { type: 'Approved', status: 'True', reason: 'NodeAddressChanged', message: 'Approved by nodemend' }
  const changes = (await pending()).map((path): Change => ({
    kind: 'api-patch',
    path,
    subresource: 'approval',
    edits: [{ at: ['status', 'conditions'], to: [approval] }],
  }))
  return { changes, waits: waitUntil('serve', async () => (await isServed()) || 'it serves another') }
}

/** The paths of the requests that this node has made for nothing but its own names and present addresses. */
async function pendingRequests(host: Host, { name, wanted, held = [] }: specs.ServingNode, hostNames: string[]) {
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
