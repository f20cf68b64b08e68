// What a host is in its cluster, as its own files say. None of it is secret. The agent imports only the types.
import * as z from 'zod/mini'

const text = z.string()
const texts = z.array(text)
const runs = z.enum(['static-pod', 'unit'])

/** A program on the host that leads to the API servers. */
const program = {
  runs,
  /** Of the pod or the service. */
  name: text,
  /** The files that hold its settings. */
  sources: texts,
}

const balancer = z.object({
  program: z.enum(['nginx', 'haproxy', 'lvscare']),
  ...program,
  /** `host:port`, here and below. The host is empty where it takes every address. */
  listens: texts,
  backends: texts,
})

const vip = z.object({
  program: z.enum(['keepalived', 'kube-vip']),
  ...program,
  address: text,
  /** The host gives the address up when a check of its own fails, or when its pods end. */
  yields: z.boolean(),
})

/** An installer, and the file or annotation that gives it away. */
export const mark = z.object({ name: z.enum(['kubespray', 'KubeKey', 'sealos', 'Cluster API']), mark: text })

const apiRoute = z.object({
  /** `host:port` */
  endpoint: text,
  /** The kubeconfig that names it. */
  place: z.optional(text),
  /** `unknown` is a port on the host itself that neither its API server nor a known balancer serves. */
  way: z.enum(['address', 'name', 'loopback', 'vip', 'local-balancer', 'unknown']),
  /** What the endpoint's host resolves to. */
  addresses: texts,
  balancer: z.optional(balancer),
  vip: z.optional(vip),
  /** The addresses that a request can end at, as far as this host can tell. None behind a VIP without a balancer. */
  leadsTo: texts,
})

export const hostTopology = z.object({
  /** The name that the node is registered under. */
  name: text,
  /** None for a host that has no part in the cluster. */
  roles: z.array(z.enum(['control-plane', 'etcd', 'worker', 'balancer'])),
  /** Those that it holds, without VIPs. Where the host is only a directory, those that its files name. */
  addresses: texts,
  /** The member that it runs. */
  etcd: z.optional(z.object({ runs, name: z.optional(text), peerUrls: texts, dataDir: text, sources: texts })),
  /** Its API server's `--etcd-servers`. */
  etcdServers: z.optional(texts),
  /** How its kubelet reaches the API, and then its admin.conf if that differs. */
  routes: z.array(apiRoute),
  balancers: z.array(balancer),
  vips: z.array(vip),
  installers: z.array(mark),
  cloudProvider: z.optional(text),
  /** Absent without a kubelet. */
  kubelet: z.optional(z.object({ configFiles: texts, staticPodPath: text, rootDir: text })),
  runtime: z.optional(z.object({ name: text, socket: text })),
})
