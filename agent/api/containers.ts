export interface PodId {
  name: string
  namespace: string
  uid: string
}

/** Times are milliseconds since 1970, here and below. */
export interface Sandbox {
  id: string
  pod: PodId
  ready: boolean
  created: number
  labels: Record<string, string>
  /** The pod's own, and kubelet's such as kubernetes.io/config.source. */
  annotations: Record<string, string>
}

export interface Container {
  id: string
  sandboxId: string
  name: string
  pod: PodId
  state: 'created' | 'running' | 'exited' | 'unknown'
  annotations: Record<string, string>
  created: number
  /** 0 if it never did. */
  started: number
  /** 0 until it has. */
  finished: number
  exitCode: number
  /** The runtime's word for its end, such as `OOMKilled`, and why it could not start it. */
  reason: string
  message: string
  /** While it runs. */
  pid?: number
  /** What its process was started with, if the runtime tells. Each entry of `env` is NAME=value. */
  process?: { args: string[]; env: string[] }
}

export interface Image {
  tags: string[]
  /** Its names by digest, which it gets when it is pulled. */
  digests: string[]
}

/** What a sandbox was made with. It keeps that, whatever the runtime's settings have become. */
export interface SandboxOrigin {
  image?: string
  /** Absent unless the default runtime runs it, through runc's shim. */
  systemdCgroup?: boolean
}

export interface ContainersReader {
  /** These two are absent under dockershim. */
  images?: () => Promise<Image[]>
  originOf?: (sandboxId: string) => Promise<SandboxOrigin>
  sandboxes: () => Promise<Sandbox[]>
  /** Those of kubelet's pods, ended ones too, newest first. `names` picks by the container's name. */
  containers: (...names: string[]) => Promise<Container[]>
}

export interface Containers extends ContainersReader {
  /** Kills it if it has not ended after that many seconds. What is already gone is no error, here and below. */
  stop: (id: string, seconds: number) => Promise<void>
  remove: (id: string) => Promise<void>
  /** Stops it first, which releases its network. */
  removeSandbox: (id: string) => Promise<void>
  /** Unless it is there already. Absent under dockershim. */
  pull?: (image: string) => Promise<void>
  /** Starts one without containers, on the host's network, and gives its id. Absent under dockershim. */
  runSandbox?: (pod: PodId, cgroupParent: string) => Promise<string>
}
