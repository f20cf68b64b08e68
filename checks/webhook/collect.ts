import { endpointOf } from '#agent/formats/address-fields.ts'
import { joinHostPort, splitHostPort } from '#agent/formats/address.ts'
import { findStaticPod } from '#agent/kubeadm/static-pods.ts'
import { readWebhookConfigurations, type AdmissionWebhook } from '#agent/kubeadm/webhooks.ts'
import { defineCollector, DIAL_SECONDS, type FactContext } from '../collector.ts'
import { isProxied } from '../shared/proxy.ts'

interface Webhook {
  configuration: string
  name: string
  /** Its failurePolicy is Ignore. */
  ignored: boolean
  /** The `host:port` that the API server calls. */
  where: string
  fault?: 'no-service' | 'no-endpoints' | 'proxy' | 'no-answer' | 'no-bundle' | 'tls'
  detail?: string
}

type Fault = Pick<Webhook, 'fault' | 'detail'>

interface Service {
  spec: { clusterIP?: string; externalName?: string }
}

interface Endpoints {
  subsets?: { addresses?: unknown[] }[]
}

/** A server may well refuse a bare GET, or want a client certificate. And Go, unlike OpenSSL, trusts an intermediate CA. */
const BAD_CERTIFICATE =
  /altnames|self.signed|unable to verify|local issuer|has expired|not yet valid|signature failure/i

export const webhooks = defineCollector(
  { on: ['control-plane'], fromApi: true },
  async (context): Promise<Webhook[]> => {
    const configurations = await readWebhookConfigurations(await context.api())
    // Dozens of webhooks may share one server.
    const faults = new Map<string, Promise<Fault>>()
    const all = configurations.flatMap(({ metadata, webhooks: hooks = [] }) =>
      hooks.map(async ({ name, failurePolicy, clientConfig }) => {
        const { service, url, caBundle } = clientConfig
        const where = service ? `${service.name}.${service.namespace}.svc:${service.port ?? 443}` : endpointOf(url)!
        const key = `${where} ${caBundle}`
        if (!faults.has(key)) faults.set(key, faultOf(context, where, clientConfig))
        return {
          configuration: metadata.name,
          name,
          ignored: failurePolicy === 'Ignore',
          where,
          ...(await faults.get(key)),
        }
      }),
    )
    return Promise.all(all)
  },
)

/** Goes the way that this node's API server would. */
async function faultOf(
  context: FactContext,
  where: string,
  { service, caBundle }: AdmissionWebhook['clientConfig'],
): Promise<Fault> {
  const { host } = context
  const { host: servername, port } = splitHostPort(where)
  let address = servername
  if (service) {
    const path = (resource: string) => `/api/v1/namespaces/${service.namespace}/${resource}/${service.name}`
    const [found, endpoints] = await Promise.all([
      host.api().get<Service>(path('services')),
      host.api().get<Endpoints>(path('endpoints')),
    ])
    if (!found) return { fault: 'no-service' }
    if (endpoints && !endpoints.subsets?.some(({ addresses }) => addresses?.length)) return { fault: 'no-endpoints' }
    address = found.spec.externalName ?? found.spec.clusterIP!
  }
  if (isProxied(findStaticPod(host, 'kube-apiserver')!.pod.spec, where)) return service ? { fault: 'proxy' } : {}
  const target = joinHostPort(address, port)
  const options = { ca: caBundle && atob(caBundle), servername: service && servername, seconds: DIAL_SECONDS }
  const [answers, refusal] = await Promise.all([
    context.answers(address, Number(port)),
    host
      .network()
      .probe(`https://${target}/`, options)
      .then(
        () => '',
        (error: Error) => error.message,
      ),
  ])
  if (!answers) return { fault: 'no-answer', detail: target }
  if (service && !caBundle) return { fault: 'no-bundle' }
  return BAD_CERTIFICATE.test(refusal) ? { fault: 'tls', detail: refusal.replace(/^\S+ /, '') } : {}
}
