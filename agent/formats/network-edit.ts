// Moves an address in a network manager's file. Only the words that must change are touched.
import { ipToNumber, numberToIp } from '#lib/ip.ts'
import type { Addressing } from '#protocol/network.ts'
import type { Field } from './network-fields.ts'
import { splice } from './splice.ts'

export function addressOfField({ value }: Field): string {
  return value.split('/')[0]!
}

export function moveAddress(text: string, fields: Field[], from: Addressing, to: Addressing): string {
  const isOwn = (field: Field) => field.role === 'address' && addressOfField(field) === from.address
  const beside = ({ group }: Field) => fields.filter((other) => group !== undefined && other.group === group)
  const [before, after] = [subnetOf(from), subnetOf(to)]

  function replacement(field: Field): string | undefined {
    const { role, value } = field
    if (isOwn(field)) {
      const hasMask = !value.includes('/') && beside(field).some((other) => other.role === 'netmask')
      return hasMask ? to.address : `${to.address}/${to.prefix}`
    }
    if (role === 'gateway') return value === from.gateway ? to.gateway : undefined
    if (role === 'source') {
      if (value === `${from.address}/${from.prefix}` && from.prefix < 32) return `${to.address}/${to.prefix}`
      return addressOfField(field) === from.address ? value.replace(from.address, to.address) : undefined
    }
    if (!beside(field).some(isOwn)) return undefined
    if (role === 'netmask') return value.includes('.') ? after.netmask : String(to.prefix)
    return (role === 'broadcast' || role === 'network') && before[role] !== after[role] ? after[role] : undefined
  }
  return splice(
    text,
    fields.map((field) => ({ ...field, text: replacement(field) ?? field.value })),
  )
}

export function subnetOf({ address, prefix }: Addressing) {
  const hostPart = (1n << BigInt(32 - prefix)) - 1n
  const network = ipToNumber(address)! & ~hostPart
  return {
    network: numberToIp(network, 32),
    broadcast: numberToIp(network | hostPart, 32),
    netmask: numberToIp(0xffffffffn ^ hostPart, 32),
    range: `${numberToIp(network, 32)}/${prefix}`,
  }
}
