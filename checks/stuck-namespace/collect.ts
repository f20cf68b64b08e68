import type { Condition, KubeObject } from '#agent/formats/kube-objects.ts'
import { defineCollector } from '../collector.ts'

interface Namespace extends KubeObject {
  metadata: KubeObject['metadata'] & { finalizers?: string[] }
  spec?: { finalizers?: string[] }
  status?: { conditions?: Condition[] }
}

const DISCOVERY = 'NamespaceDeletionDiscoveryFailure'
const MOST = 200

/** The namespaces that are being deleted, the oldest first, and what each waits for. */
export const terminating = defineCollector({ on: ['control-plane'], fromApi: true }, async ({ api }) => {
  const all = await (await api()).list<Namespace>('/api/v1/namespaces', { fieldSelector: 'status.phase=Terminating' })
  const described = all.map(({ metadata, spec, status }) => {
    const raised = (status?.conditions ?? []).filter((condition) => condition.status === 'True')
    const own = [...(metadata.finalizers ?? []), ...(spec?.finalizers ?? [])].filter((name) => name !== 'kubernetes')
    return {
      name: metadata.name,
      since: Date.parse(metadata.deletionTimestamp ?? ''),
      discovery: raised.find(({ type }) => type === DISCOVERY)?.message?.slice(0, 2000),
      obstacles: [
        ...raised.flatMap(({ type, message = type }) => (type === DISCOVERY ? [] : message.slice(0, 400))),
        ...own.map((name) => `The namespace itself has the finalizer ${name}`),
      ],
    }
  })
  return described.sort((a, b) => a.since - b.since).slice(0, MOST)
})
