import type { Command, CommandOutcome } from '#protocol/change.ts'
import type { Containers } from '../api/containers.ts'
import type { Etcd } from '../api/etcd.ts'
import type { Host } from '../api/host.ts'
import type { KubeApi } from '../api/kube-api.ts'
import type { Disk } from './disk.ts'

/** The host as the executor has it. */
export interface WritableHost extends Host {
  disk: Disk
  run: (command: Command) => Promise<CommandOutcome>
  api: (kubeconfig?: string) => KubeApi
  etcd: () => Etcd
  containers: () => Containers
  /** Tells the operator what a slow change is waiting for, and until when. */
  progress: (text: string, deadline?: number) => void
  warn: (text: string) => void
  /** Set while a run is being rolled back. */
  undoing?: boolean
  /** Aborted at the task's timeout. */
  signal: AbortSignal
  /** Aborted when the run is told to stop, or its controller has gone. Waits, retries and evictions end with it. */
  stopping: AbortSignal
}
