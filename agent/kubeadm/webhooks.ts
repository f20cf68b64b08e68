import type { KubeReader } from '../api/kube-api.ts'
import type { KubeObject } from '../formats/kube-objects.ts'

export interface AdmissionWebhook {
  name: string
  failurePolicy?: string
  clientConfig: { url?: string; caBundle?: string; service?: { name: string; namespace: string; port?: number } }
  rules?: { operations?: string[]; resources?: string[] }[]
}

export interface WebhookConfiguration extends KubeObject {
  /** Its URL path. */
  path: string
  webhooks?: AdmissionWebhook[]
}

export async function readWebhookConfigurations(api: KubeReader): Promise<WebhookConfiguration[]> {
  const read = async (kind: string) => {
    const collection = `/apis/admissionregistration.k8s.io/v1/${kind}webhookconfigurations`
    const found = await api.list<WebhookConfiguration>(collection)
    return found.map((each) => ({ ...each, path: `${collection}/${each.metadata.name}` }))
  }
  return (await Promise.all(['validating', 'mutating'].map(read))).flat()
}
