import type { Dict } from '#lib/data.ts'
import type { Content } from '#lib/pieces.ts'

/** One thing to do to a host or its cluster. Modules return these; only the executor applies them. */
export type Change = Marks &
  (
    | WriteFile
    | MakeDirectory
    | SetAttributes
    | MakeLink
    | RemovePath
    | MovePath
    | Unmount
    | ChangeMount
    | UnitAction
    | RunCommand
    | SendHttp
    | SetUser
    | SetGroup
    | SetCrontab
    | TryAddress
    | RestartStaticPod
    | HoldStaticPod
    | SwapLockFile
    | RestartEtcd
    | RemovePods
    | RestartSandbox
    | TrySandbox
    | PullImage
    | ApiPatch
    | ApiCreate
    | ApiDelete
    | RecreatePod
    | EvictPods
    | EtcdCopy
    | EtcdRestore
    | EtcdCommitLog
    | EtcdMemberAdd
    | EtcdMemberPromote
    | EtcdMemberUpdate
    | EtcdMemberRemove
    | EtcdDisarm
    | EtcdCompact
    | EtcdDefragment
    | EtcdTestWrite
  )

export type ChangeOf<Kind extends Change['kind']> = Extract<Change, { kind: Kind }>

interface Marks {
  /** Shown beside the change: "remove http_proxy, https_proxy". */
  why?: string
  /** Undone when its block ends or fails, or else by the next run. It must have an inverse. */
  temporary?: boolean
  inWords?: InWords
  /** nodemend's own records (a lease, a saved mapping): applied, but not shown, counted or rolled back. */
  bookkeeping?: boolean
  /** Its content stays out of diffs. */
  secret?: boolean
  /** Undoing it puts these addresses back, so a rollback is refused unless the host still holds them. */
  restoresAddresses?: string[]
}

/** What an operator calls a temporary change: "the cordon of node w1" while it lasts, and "uncordoned w1" at its end. */
interface InWords {
  inPlace: string
  undone: string
}

/** What is left out stays as it is, or gets the task user's defaults on a new file. */
export interface Attributes {
  mode?: number
  uid?: number
  gid?: number
}

interface Restorable extends Attributes {
  /** In an inverse: an empty file or folder in the journal that has the ACL and the extended attributes to restore. */
  twin?: string
}

/** Atomic, and through a symlink unless `replaceLink` is set. The folder must exist. */
interface WriteFile extends Restorable {
  kind: 'write'
  path: string
  /** A Content is streamed, and verified before it takes the name. `saved` is the hash of a copy in the journal. */
  content: string | Uint8Array | Content | { saved: string }
  replaceLink?: boolean
  /** Where no rename can replace the file, as on a mount point, it is overwritten. */
  inPlace?: boolean
  /** It repairs a file that static pods need. A rollback brings back the broken one, so it leaves those pods alone. */
  mends?: boolean
  /** Must accept the new content before it is put in place; `%s` stands for the candidate's path. */
  validate?: string[]
}

/** One folder, whose parent exists. */
interface MakeDirectory extends Restorable {
  kind: 'mkdir'
  path: string
}

/** Of the path itself: a symlink is not followed. Times are in seconds. */
interface SetAttributes extends Attributes {
  kind: 'attributes'
  path: string
  times?: { access: number; modify: number }
}

/** Replaces a file or link that is in the way. */
interface MakeLink extends Omit<Attributes, 'mode'> {
  kind: 'link'
  path: string
  target: string
  hard?: boolean
}

/** Recursive, never across a mount point. The journal keeps a copy, unless `discard` says that it is not worth one. */
interface RemovePath {
  kind: 'remove'
  path: string
  discard?: boolean
  /** Leaves a folder that has something in it. */
  onlyEmpty?: boolean
}

/**
 * Renames a file or folder of any size within one mount. It never replaces anything, and the folder of `to` must exist.
 * If only `to` is there, it counts as done.
 */
interface MovePath {
  kind: 'move'
  path: string
  to: string
  /** In an inverse: tells the folder that was moved from another that has taken its name. */
  identity?: string
}

/** Never lazy or forced, so a busy mount fails. */
interface Unmount {
  kind: 'unmount'
  path: string
}

export interface MountStep {
  action: 'mount' | 'remount' | 'unmount'
  /** Without it, `mount` looks the path up in fstab. */
  source?: string
  type?: string
  options?: string[]
}

/** `path` has its symlinks resolved. Without `undo` it is irreversible. */
interface ChangeMount extends MountStep {
  kind: 'mount'
  path: string
  undo?: MountStep[]
  /** Made for it, and removed again if it fails. */
  madeFolders?: string[]
}

/**
 * A restart that is `deferred` is only recorded, for a rollback to make. One that `mends` puts repaired settings in
 * force, so a rollback, which brings back the broken ones, does not expect the unit to run. `flags` are systemctl's.
 */
type UnitAction = { kind: 'unit'; deferred?: boolean; mends?: boolean; flags?: string[] } & (
  | { action: 'start' | 'stop' | 'restart' | 'reload' | 'enable' | 'disable' | 'mask' | 'unmask'; name: string }
  | { action: 'daemon-reload' | 'daemon-reexec'; name?: undefined }
)

export interface Command {
  argv: string[]
  stdin?: string
  cwd?: string
  /** Added to the task's environment; null removes a variable. */
  env?: Record<string, string | null>
  /** The user's own, which the user may cut short. A package manager or kubeadm that nodemend starts is never cut. */
  interruptible?: boolean
  /** The Ansible module that it runs. That is shown in place of the command line, and its output is not streamed. */
  module?: string
}

export type FileChange = WriteFile | MakeDirectory | SetAttributes | MakeLink | RemovePath

interface Assuming {
  /** What the program does to files by itself. Later tasks of a preview see these changes; they are never applied. */
  assumes?: FileChange[]
}

/** Its outcome is a CommandOutcome. Its diff is that of the first change that it assumes. */
interface RunCommand extends Command, Assuming {
  kind: 'command'
  /** A user's own command: a preview cannot tell whether it would change anything. */
  opaque?: boolean
  /** A status other than 0 is left to the module. Without this it fails the task. */
  anyStatus?: boolean
  /** Safe to run again when it is not known whether it ran. */
  repeatable?: boolean
  /**
   * The command that undoes it, `nothing` if it leaves nothing to undo, or `files` if it is enough to put back the files
   * that it `assumes`. Without this it is irreversible.
   */
  undo?: Command | 'nothing' | 'files'
  /** A read-only command that exits 0 while the effect is in place; `undo` runs only then. */
  inEffect?: string[]
  /** A read-only command that must exit 0 for this one to run. */
  onlyIf?: string[]
  /** Folders that it deletes the contents of. It does not start while anything is mounted inside one. */
  empties?: string[]
}

export interface CommandOutcome {
  /** Tells a missing program from one that itself ends with 127. */
  notFound?: boolean
  rc: number
  stdout: string
  stderr: string
  /** Milliseconds since 1970. */
  started: number
  ended: number
}

export interface HttpRequest {
  url: string
  method: string
  /** Their names are in lower case. */
  headers: Record<string, string>
  body?: string | Uint8Array
  /** The Authorization header to send if the server asks for basic authentication. */
  whenChallenged?: string
  followRedirects: boolean
  /** Seconds of silence. */
  timeout: number
  useProxy: boolean
  verify: boolean
  /** Paths of PEM files. */
  caPath?: string
  clientCert?: string
  clientKey?: string
  /** A Unix socket to connect to, in place of the URL's host. */
  socketPath?: string
  /** As OpenSSL lists them. */
  ciphers?: string
  /** A gzip response stays as it is. */
  keepCompressed?: boolean
  /** Headers that no redirect gets. */
  unredirected?: string[]
}

/** A request that does more than read. Its outcome is the response, whatever the status, with the body as text. */
interface SendHttp {
  kind: 'http'
  request: HttpRequest
}

/** What passwd, shadow, subuid and subgid say of a user. Times are in days, and -1 is an empty field. */
export interface UserFields {
  uid: number
  gid: number
  comment: string
  home: string
  shell: string
  /** Its hash, after a `!` if it is locked. */
  password: string
  lastChange: number
  minAge: number
  maxAge: number
  warning: number
  inactivity: number
  expiry: number
  /** Each is FIRST:COUNT. */
  subuids: string[]
  subgids: string[]
}

export interface GroupFields {
  gid: number
  password: string
  members: string[]
  administrators: string[]
}

/** Through the host's own tools, whose output is its outcome. */
interface SetAccount<Fields> {
  name: string
  /** The fields to set. Without this the account is removed. */
  to?: Partial<Fields>
  /** It is to be added, and a preview takes from here what `to` leaves to the tool. */
  added?: Fields
  /** Another account may have the same id. */
  nonUnique?: boolean
  /** It is removed even if it is in use. */
  force?: boolean
  /** More options for the tool that adds or removes it. */
  options?: string[]
}

interface SetUser extends SetAccount<UserFields>, Assuming {
  kind: 'user'
  /** Groups, by name. */
  join?: string[]
  leave?: string[]
  /** A group of its name is added with it. */
  ownGroup?: boolean
  moveHome?: boolean
}

interface SetGroup extends SetAccount<GroupFields> {
  kind: 'group'
  /** Its removal is refused if it has members. */
  onlyEmpty?: boolean
  /** A group of that name is left as it is. */
  onlyMissing?: boolean
}

/** Through the crontab program. Without `text` the user's table is removed. */
interface SetCrontab {
  kind: 'crontab'
  user: string
  text?: string
}

/**
 * Adds or drops an address on trial: the host takes it back after `seconds`, or at its next boot, unless it is confirmed.
 * A rollback makes a trial of its own, since that needs a new login.
 */
interface TryAddress {
  kind: 'address'
  action: 'add' | 'drop'
  interface: string
  address: string
  prefix: number
  /** It must answer once the address is there. */
  gateway?: string
  seconds: number
  /** The network manager's files. The journal leaves them out, since they may hold passwords. */
  files?: { path: string; content: string }[]
  /** Lines of shell that put the new files in force, or the old ones again. */
  forth: string[]
  back: string[]
  /** Lines of shell that run after those and at each boot, for an address that no manager knows of. */
  extra: string[]
}

/** Ends the pod's containers, so that kubelet starts new ones. `component` is kube-apiserver, etcd and so on. */
interface RestartStaticPod {
  kind: 'restart-pod'
  component: string
  /** Its manifest has just changed, so kubelet replaces it anyway. Only what still runs the old way is ended. */
  hasten?: boolean
  /** It is killed without a grace period, since it keeps no data and nobody can reach it. */
  abrupt?: boolean
}

/** Stops a static pod, or an etcd that is a unit, and keeps it stopped; or lets it start again. */
interface HoldStaticPod {
  kind: 'hold-pod'
  component: string
  stopped: boolean
}

/** Of a member that is a systemd unit. It does not wait for a quorum. */
interface RestartEtcd {
  kind: 'restart-etcd'
  service: string
}

/** Ends and removes every pod that the node's runtime has. kubelet must be stopped. */
interface RemovePods {
  kind: 'remove-pods'
}

/** Ends a pod's containers and removes its sandbox, so that kubelet starts the same pod afresh. It needs no API. */
interface RestartSandbox {
  kind: 'restart-sandbox'
  id: string
  /** With its namespace. */
  pod: string
}

/** Starts an empty sandbox on the host's network and removes it again, to show that the runtime can. */
interface TrySandbox {
  kind: 'try-sandbox'
  cgroupParent: string
}

/** Through the runtime, with its mirrors. An image that is there already is left as it is. */
interface PullImage {
  kind: 'pull-image'
  image: string
}

export interface FieldEdit {
  at: (string | number)[]
  /** The value that the plan saw; another value there is a conflict. Absent means that the field is not set. */
  from?: unknown
  to?: unknown
}

/** `path` is the object's URL path, here and below. Only the named fields are written, checked and undone. */
interface ApiPatch {
  kind: 'api-patch'
  path: string
  edits: FieldEdit[]
  /** Has the credentials to use in place of admin.conf's, here and below, or is the address of a named cluster. */
  kubeconfig?: string
  /** Such as `approval`: the object is read from `path` and written below it. */
  subresource?: string
  /** Leaves alone a field that another client was the last to set, even if it holds the expected value. */
  onlyOwn?: boolean
  /** Of a temporary patch: it is not undone while this field is set. */
  keptBy?: FieldEdit['at']
  /** Nothing is written while this field is set, which counts as a conflict. */
  unlessSet?: FieldEdit['at']
  /** `false` and `{}` differ from a field that is not set, since the values are those that the server stores. */
  exact?: boolean
}

/** Its outcome is the stored object. */
interface ApiCreate {
  kind: 'api-create'
  path: string
  object: Dict
  kubeconfig?: string
}

interface ApiDelete {
  kind: 'api-delete'
  path: string
  kubeconfig?: string
  uid?: string
  /** Kubernetes' DeleteOptions. */
  options?: Dict
  /** Creating it again would not undo this: a controller replaces it, or more goes with it than the object. */
  undo?: 'nothing' | 'irreversible'
}

/** Deletes a pod that its controller will make again. Without `name`, every pod on the node with these labels. */
interface RecreatePod {
  kind: 'recreate-pod'
  namespace: string
  name?: string
  node: string
  labels: Record<string, string>
}

/** Through the eviction API, retried while a budget blocks, until the pods are gone or `timeout` seconds pass. */
interface EvictPods {
  kind: 'evict'
  pods: { namespace: string; name: string; uid: string }[]
  timeout: number
}

/** Its outcome is `{ path }`. */
interface EtcdCopy {
  kind: 'etcd-copy'
  /** Names the copy under etcd/ in the state folder. */
  name: string
  /** `offline` stops the member and copies its folder. Without it, as in a journal of format 1, a snapshot is taken. */
  method?: 'snapshot' | 'offline'
}

/** The cluster that a restore founds. Every member is given the same. */
export interface NewCluster {
  members: { name: string; peerUrls: string[] }[]
  token: string
  revision: number
}

/** Makes a folder that etcd takes for its `member`, whole or not at all. Its parent must exist. */
interface EtcdRestore {
  kind: 'etcd-restore'
  path: string
  uid: number
  gid: number
  /** The journal leaves it out. */
  snapshot?: Content
  cluster: NewCluster
  /** Which of its members this one is. */
  name: string
}

/**
 * Marks every entry in the log folder of a stopped member as committed. A follower learns of a commit only after the
 * client does, and `--force-new-cluster` drops the entries that it has not learnt it of.
 */
interface EtcdCommitLog {
  kind: 'etcd-commit-log'
  path: string
}

interface EtcdMemberAdd {
  kind: 'etcd-member-add'
  peerUrls: string[]
  learner: boolean
}

/** Member ids are 64-bit decimal strings, here and below. */
interface EtcdMemberPromote {
  kind: 'etcd-member-promote'
  id: string
  /** Seconds for the learner to catch up. */
  timeout: number
}

interface EtcdMemberUpdate {
  kind: 'etcd-member-update'
  id: string
  peerUrls: string[]
}

/** The inverse of an addition names the peer URLs, since it is recorded before the member has an id. */
type EtcdMemberRemove = { kind: 'etcd-member-remove' } & ({ id: string } | { peerUrls: string[] })

/** `id` is the member that raised the alarm. It may have been removed since. */
interface EtcdDisarm {
  kind: 'etcd-disarm'
  id: string
  alarm: string
}

/** Drops the history before a revision, on all members. */
interface EtcdCompact {
  kind: 'etcd-compact'
  revision: number
}

/** Of the host's own member, which serves nothing meanwhile. */
interface EtcdDefragment {
  kind: 'etcd-defragment'
}

/** Writes a key of nodemend's own, outside those of Kubernetes, and deletes it again. */
interface EtcdTestWrite {
  kind: 'etcd-test-write'
}

/** Writes the file only if it still holds `from`, whichever other agent is at work on the host. */
interface SwapLockFile {
  kind: 'swap-lock-file'
  path: string
  from?: string
  to: string
}

/** A change as the controller sees it. */
export interface ChangeReport extends Pick<Marks, 'why' | 'temporary' | 'inWords'> {
  kind: Change['kind']
  /** "write /etc/hosts" */
  summary: string
  diff?: { label: string; before: string; after: string }
  /** It has no inverse. */
  irreversible?: boolean
  /** What is done to a unit. */
  action?: UnitAction['action']
  /** What a removal takes away. */
  path?: string
}
