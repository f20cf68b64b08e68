import { defaulted, defineSpec, flag } from '#protocol/spec.ts'

export const etcdPeerUrl = defineSpec({
  name: 'etcd_peer_url',
  about: "Updates this member's peer URL in etcd's member list to the one in its manifest or unit.",
  args: { spare_port: defaulted(flag, false, 'Use the temporary port of etcd_bridge, until the URL is free.') },
})
