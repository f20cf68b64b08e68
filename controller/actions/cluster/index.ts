import type { Actions } from '../action.ts'
import { etcdCopy } from './etcd-copy.ts'
import { etcdQuorum } from './etcd-quorum.ts'

export const actions: Actions = { etcd_copy: etcdCopy, etcd_quorum: etcdQuorum }
