// What is wrong in the configuration of kubelet or the runtime. doctor and the repairs must agree on that.
import type { Dict } from '#lib/data.ts'

/** The one file of which the cluster has a copy. */
export const KUBEADMS_CONFIG = '/var/lib/kubelet/config.yaml'

export type Component = 'kubelet' | 'runtime'

export interface ConfigFault {
  /** The id of the check that reports it. */
  kind: string
  subject: string
  /** By default it is an error. */
  severity?: 'warning' | 'note'
  message: string
  evidence: string[]
  /** What a person must do if the repair cannot. */
  advice: string
  /** No file has the setting, so whatever has cost the runtime its settings is the cause. */
  isByDefault?: boolean
  /** The path of a file whose copy, from the cluster or a peer, cures it or cures it better. */
  wants?: string
}

export interface ConfigReport {
  /** The service that reads the configuration. */
  service: string
  /** It runs, with settings that it read before its files last changed. */
  runsOnOldSettings: boolean
  /** One that `isCurable` needs no copy. */
  faults: (ConfigFault & { isCurable: boolean })[]
}

/** A file as the cluster or another node has it. */
export interface FileCopy {
  path: string
  text: string
  /** Absent for the cluster's. */
  peer?: { host: string; name: string; addresses: string[]; isControlPlane: boolean }
  /** Of the kubelet that still runs on the lost file, the settings in which nodes tend to differ. */
  running?: Dict
  /** The operator has named this peer. */
  isChosen?: boolean
}
