// Only this part of node-forge goes into the agent, and the package has no types for its parts.
declare module 'node-forge/lib/asn1.js' {
  import type { asn1 as whole } from 'node-forge'

  const asn1: Omit<typeof whole, 'fromDer'> & {
    fromDer: (bytes: string, options: { decodeBitStrings: boolean }) => whole.Asn1
  }
  export default asn1
}
