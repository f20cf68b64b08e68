// Makes another node's file into this node's.
import { groupBy } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import type { FileCopy } from '#protocol/config-faults.ts'
import { parseAddress } from '../../formats/address.ts'
import { ownAddresses } from '../api-route.ts'
import { nodeName } from '../kubelet.ts'
import { isControlPlane } from '../static-pods.ts'
import type { View } from './examine.ts'

export const NAME_A_PEER = 'Name the peer to take it from with `-e copy_from=HOST`, or correct the file by hand.'

/** The cluster's, or the one that most of the peers with this node's role have. `adapt` gives this node's version. */
export function chooseCopy(view: View, path: string, adapt = (copy: FileCopy) => copy.text) {
  const all = view.copies.filter((copy) => copy.path === path)
  const alike = all.filter(({ peer }) => !peer || peer.isControlPlane === isControlPlane(view))
  const copies = (alike.length > 0 ? alike : all).map((copy) => ({ ...copy, text: adapt(copy), from: sourceOf(copy) }))
  const [most] = groupBy(copies, ({ text }) => text).sort((a, b) => b.length - a.length)
  if (most && most.length * 2 <= copies.length) refuse(`The peers differ in their ${path}`, NAME_A_PEER)
  return most?.[0]
}

/** Its text, with this node's name and addresses in place of the peer's. */
export function asOwn(view: View, { text, peer }: FileCopy): string {
  if (!peer) return text
  const own = ownAddresses(view)
  const nearest = (address: string) => {
    const theirs = parseAddress(address)!
    const distance = (each: string) => parseAddress(each)!.bits ^ theirs.bits
    const alike = own.filter((each) => each.includes(':') === address.includes(':'))
    const [best] = alike.sort((a, b) => (distance(a) < distance(b) ? -1 : 1))
    return best ?? refuse(`This host has no address to put in place of ${peer.host}'s ${address}`, NAME_A_PEER)
  }
  return text
    .replace(/(?<=--hostname-override[= ])[\w.-]+/g, () => nodeName(view))
    .replace(/\d+(?:\.\d+){3}|[\da-f]*(?::[\da-f]*){2,}/gi, (word) =>
      peer.addresses.includes(word) ? nearest(word) : word,
    )
}

function sourceOf({ peer }: FileCopy): string {
  return peer ? `${peer.host}'s file` : "the cluster's kubelet-config"
}
