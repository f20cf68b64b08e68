import type { KnownLine } from './known-line.ts'

const EDIT = 'Correct that in the manifest, and in kubeadm-config, or the next upgrade brings it back.'

/** Of the API server, the controller manager and the scheduler, and of any other static pod. */
export const CONTROL_PLANE_LINES: KnownLine[] = [
  {
    sample: 'Error: unknown flag: --insecure-port',
    pattern: /Error: unknown flag: /,
    cause: 'It is given a flag that its version does not have',
    repair: 'fix-manifest',
  },
  {
    sample: 'invalid argument "BlockVolume=true" for "--feature-gates" flag: unrecognized feature gate: BlockVolume',
    pattern: /unrecognized feature gate/,
    cause: 'It is given a feature gate that its version does not have',
    repair: 'fix-manifest',
  },
  {
    sample: 'enable-admission-plugins plugin "PodSecurityPolicy" is unknown',
    pattern: /admission-plugins plugin .* is unknown/,
    cause: 'It is given an admission plugin that its version does not have',
    repair: 'fix-manifest',
  },
  {
    sample: 'Error: invalid argument "soon" for "--request-timeout" flag',
    pattern: /invalid argument .* for .* flag|does not take any arguments/,
    cause: 'It rejects the value of one of its flags',
    advice: EDIT,
  },
  {
    sample: 'loading audit policy file: failed decoding: no kind "Policy" is registered',
    pattern: /loading audit policy file/,
    cause: 'It cannot load its audit policy',
    advice: 'Correct or restore the file that --audit-policy-file names. It must be mounted in the pod.',
  },
  {
    sample: 'secret is not of the expected length, got 10, expected one of [16 24 32]',
    pattern: /secret is not of the expected length|error while parsing (?:encryption|file)|encryption provider config/,
    cause: 'It rejects its encryption configuration',
    advice:
      'Restore that file from a peer or a backup. Do not drop the flag or make a new key, or Secrets cannot be read.',
  },
  {
    sample: 'unable to transform key "/registry/secrets/default/db": no matching prefix found',
    pattern: /no matching (?:prefix|key was) found|identity transformer tried to read encrypted data/,
    cause: 'It lacks the key with which objects in etcd are encrypted',
    advice: 'Put the old key and provider back in the encryption configuration, from a peer or a backup.',
    isWarning: true,
  },
  {
    sample: 'error reading CA cert file "/etc/kubernetes/pki/ca.crt": expected 1 certificate, found 2',
    pattern: /expected 1 certificate, found \d/,
    cause: 'It is given a bundle of CAs to sign with',
    advice: 'Point --cluster-signing-cert-file at a file with only the certificate that fits ca.key.',
  },
  {
    sample: 'tls: private key does not match public key',
    pattern: /private key (?:type )?does not match public key|failed to find any PEM data/,
    cause: 'It has a certificate and a key that do not fit',
    advice: 'Restore both from a backup, or run `nodemend run fix-pki` for a pair that a CA has issued.',
  },
  {
    sample: 'transport: authentication handshake failed: tls: failed to verify certificate',
    pattern: /authentication handshake failed: (?:tls|x509|remote error)/,
    cause: 'It cannot set up TLS with etcd',
    advice:
      "Compare its --etcd-cafile and --etcd-certfile with etcd's CA, and look at the dates of etcd's certificate.",
    isWarning: true,
    isElsewhere: true,
  },
  {
    sample: 'grpc: addrConn.createTransport failed to connect to {Addr: "127.0.0.1:2379"}: connection refused',
    pattern: /createTransport failed to connect.*(?:connection refused|no route to host|i\/o timeout|no such host)/,
    cause: 'It cannot connect to etcd',
    advice: 'Check that etcd runs at the address in that line, which is from --etcd-servers.',
    isWarning: true,
    isElsewhere: true,
  },
  {
    sample: 'Error creating leases: error creating storage factory: context deadline exceeded',
    pattern: /Error creating leases|error creating storage factory|Unable to create storage backend/i,
    cause: 'It cannot reach etcd',
    advice: 'Check that etcd runs, and that --etcd-servers names it.',
    isElsewhere: true,
  },
  {
    sample: '"Leaderelection lost" logger="leaderelection"',
    pattern:
      /leader ?election lost|failed to renew lease|failed to wait for apiserver|extension-apiserver-authentication/i,
    cause: 'It has ended because the API server did not answer it',
    advice: 'kubelet starts it again within five minutes. If this recurs, the API server or etcd is too slow.',
    isElsewhere: true,
  },
]
