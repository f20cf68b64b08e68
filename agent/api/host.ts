import type { Stats } from 'node:fs'
import type { OpenFile } from '#lib/open-file.ts'
import type { Content, Pieces } from '#lib/pieces.ts'
import type { Command, CommandOutcome } from '#protocol/change.ts'
import type { Body } from '#protocol/messages.ts'
import type { ContainersReader } from './containers.ts'
import type { EtcdReader } from './etcd.ts'
import type { KubeReader } from './kube-api.ts'
import type { Network } from './network.ts'

/** The read-only view that a module plans against. Without a live host, all but the files throw `not-live`. */
export interface Host {
  /** False when nodemend_root points at a directory. */
  live: boolean
  /** As the task's user sees them. A preview sees the file changes of earlier tasks. */
  files: Files
  /** The user that the task runs as. */
  user: User
  /** The user that logged in. */
  login: User
  /** What the task's commands get. */
  environment: Record<string, string>
  /** nodemend's own folder. Its notes/ subfolder is for the records of modules. */
  stateDir: string
  runId: string
  /** What runs hold on this host, whether or not they still live. */
  leftovers: () => Leftovers
  /** What a file held before the last run that replaced or removed it, while that run's journal is kept. */
  savedText: (path: string) => { run: string; text: string } | undefined
  /** Runs a command that changes nothing. A program that is not there gives status 127. */
  query: (argv: string[], options?: Omit<Command, 'argv'> & { timeout?: number }) => Promise<CommandOutcome>
  /** Fetches a file that the controller offered, into memory. */
  body: (body: Body) => Promise<Buffer>
  /** The same for code, of which the host keeps a copy for later runs. */
  keptBody: (body: Body) => Promise<Buffer>
  /** The same as the content of a `write`, of any size. It travels when that is applied. */
  stream: (body: Body) => Content
  /** Sends content of any size to the `download` that the action gave this step. */
  send: (pieces: Pieces) => Promise<void>
  network: () => Network
  /** This node's own API server, with the credentials of admin.conf or of another kubeconfig. */
  api: (kubeconfig?: string) => KubeReader
  /** This node's own etcd member. */
  etcd: () => EtcdReader
  containers: () => ContainersReader
}

export interface Leftovers {
  lock?: Record<'run' | 'playbook' | 'operator' | 'since', string> & {
    /** Its agent has lost its controller. */
    leaving?: boolean
    /** Those that still run. */
    processes: { pid: number; isAgent: boolean }[]
  }
  /** The changes that each run has yet to undo. */
  temporary: { run: string; changes: string[] }[]
}

export type HasFiles = Pick<Host, 'files'>

export interface User {
  name: string
  uid: number
  gid: number
  home: string
}

/** Paths are the host's. `~` is the task user's home, and a relative path starts at the login user's. */
export interface Files {
  /** It always gives the same answers, so what is worked out from them may be kept. */
  isSnapshot?: boolean
  /** Follows symlinks. Undefined if nothing is there, here and below. */
  stat: (path: string) => FileInfo | undefined
  lstat: (path: string) => FileInfo | undefined
  read: (path: string) => Buffer | undefined
  /** Of a file that is there, and may be too large for memory. Each loop reads it afresh. */
  pieces: (path: string) => Pieces
  /** The same, for reading here and there. A preview gets the file as the disk has it. */
  open: (path: string) => OpenFile
  /** Bytes that are not UTF-8 survive when the text is written back. */
  readText: (path: string) => string | undefined
  /** Names in byte order; none if the folder is missing. */
  list: (path: string) => string[]
  /** Absolute, with `~` expanded. */
  absolute: (path: string) => string
  /** Absolute, with symlinks resolved as far as the path exists. */
  realpath: (path: string) => string
}

export interface FileInfo {
  type: 'file' | 'directory' | 'link' | 'other'
  /** Permission bits only. */
  mode: number
  uid: number
  gid: number
  size: number
  /** Milliseconds since 1970. */
  modified: number
  /** Where a link points. */
  target?: string
  /** Absent for what exists only in a preview. */
  stats?: Stats
}
