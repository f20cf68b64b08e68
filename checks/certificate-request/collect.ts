import { parseAddress } from '#agent/formats/address.ts'
import type { Condition, KubeObject, Node } from '#agent/formats/kube-objects.ts'
import { groupBy, orUndefined } from '#lib/data.ts'
import { defineCollector } from '../collector.ts'

interface SigningRequest extends KubeObject {
  spec: { request: string; signerName: string; username?: string }
  status?: { certificate?: string; conditions?: Condition[] }
}

/** One page, since each kubelet that is kept waiting adds a hundred a day. */
const REQUESTS = '/apis/certificates.k8s.io/v1/certificatesigningrequests?limit=1000'
const USES: Record<string, 'serving' | 'client' | undefined> = {
  'kubernetes.io/kubelet-serving': 'serving',
  'kubernetes.io/kube-apiserver-client-kubelet': 'client',
}
/** A waiting kubelet asks again every 15 minutes. An older request may have been overtaken by one that is since deleted. */
const ABANDONED_MS = 3_600_000

const createdAt = ({ metadata }: SigningRequest) => Date.parse(metadata.creationTimestamp ?? '')
const has = ({ status }: SigningRequest, type: string) =>
  status?.conditions?.some((each) => each.type === type) ?? false
const isOpen = (request: SigningRequest) =>
  !request.status?.certificate && !has(request, 'Denied') && !has(request, 'Failed')

/** For each kubelet that waits for a certificate, its latest request. */
export const certificateRequests = defineCollector({ on: ['control-plane'], fromApi: true }, async (context) => {
  const page = await (await context.api()).get<{ items: SigningRequest[] | null }>(REQUESTS)
  const all = (page?.items ?? [])
    .filter(({ spec }) => USES[spec.signerName])
    .sort((a, b) => createdAt(b) - createdAt(a))
  const waiting = groupBy(all, ({ spec }) => `${spec.signerName} ${spec.username}`).filter(
    ([latest]) => isOpen(latest!) && Date.now() - createdAt(latest!) < ABANDONED_MS,
  )
  if (waiting.length === 0) return []

  const [{ readSigningRequest }, nodes] = await Promise.all([import('#agent/formats/reissue.ts'), context.nodes()])
  const byUser = new Map(nodes.map((node) => [`system:node:${node.metadata.name}`, node]))
  return waiting.flatMap((requests) => {
    const latest = requests[0]!
    const { signerName, username = '', request } = latest.spec
    const node = byUser.get(username)
    if (!node && username.startsWith('system:node:')) return []
    const asked = orUndefined(() => readSigningRequest(atob(request)))
    const unanswered = requests.findIndex((each) => !isOpen(each) || createdAt(latest) - createdAt(each) > ABANDONED_MS)
    return {
      name: latest.metadata.name,
      use: USES[signerName]!,
      user: username,
      /** Absent for a host that is joining, and for anyone who is no node. */
      node: node?.metadata.name,
      since: createdAt(requests.at(unanswered < 0 ? -1 : unanswered - 1)!),
      approved: has(latest, 'Approved'),
      names: asked?.names.slice(0, 20) ?? [],
      /** It comes from a node, and asks for nothing but what that Node is called. */
      fits: node !== undefined && asked !== undefined && isOwn(node, username, asked),
    }
  })
})

function isOwn({ metadata, status }: Node, user: string, { subject, names }: { subject: string[]; names: string[] }) {
  const own = [metadata.name, ...(status?.addresses ?? []).map(({ address }) => parseAddress(address)?.text ?? address)]
  return (
    String(subject.toSorted()) === String([user, 'system:nodes'].sort()) && names.every((name) => own.includes(name))
  )
}
