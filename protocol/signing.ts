// A CA's key is often on one host only. Certificates travel to it and back, and no key ever does.

export const AUTHORITY_NAMES = ['cluster', 'front-proxy', 'etcd'] as const
export type AuthorityName = (typeof AUTHORITY_NAMES)[number]

/** For a copy of a certificate with a new term. */
export interface SigningRequest {
  id: string
  /** In PEM. */
  certificate: string
  /** The copy's host names and addresses, if they are to differ. */
  names?: string[]
}

/** What the controller adds to the arguments of a module that reissues certificates. */
export interface Signing {
  /** If a key is missing, give `signing_requests` and plan nothing yet. */
  ask?: boolean
  /** What other hosts have signed, by the request's id. */
  signed?: Record<string, string>
  /**
   * On the host that signs for another: that other has a valid copy of the CA. The signer's own may then have expired,
   * as it has in a preview of renew-ca.
   */
  hasValidCa?: boolean
}

/** What such a module gives in place of its result when it is asked and lacks a key. */
export interface Unsigned {
  signing_requests?: SigningRequest[]
}
