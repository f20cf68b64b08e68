import type { SigningRequest } from '#protocol/signing.ts'
import { defineStep } from '#protocol/spec.ts'

export const signCertificates = defineStep<
  { requests: SigningRequest[]; allowed: string[] },
  { signed: Record<string, string> }
>('sign_certificates')
