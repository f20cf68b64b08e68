// What etcd members that have moved need to reach each other until their peer URLs are updated.

/** Nothing listens there. etcd refuses a peer URL that another member has, so a member waits here until its own is free. */
export const SPARE_PORT = '12380'

export function iptablesFor(address: string): string {
  return address.includes(':') ? 'ip6tables' : 'iptables'
}
