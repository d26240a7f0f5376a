// A FIDO token in software, which OpenSSH loads through SSH_SK_PROVIDER. It is touched whenever it
// is asked for a touch, and a key's handle is simply the private key. PROTOCOL.u2f has the interface.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

enum { ecdsa = 0, present_and_verified = 0x05, room = 256, unsupported = -2 };

struct bytes {
  uint8_t* data;
  size_t size;
};

struct enrolment {
  uint8_t flags;
  struct bytes public_key, handle, signature, certificate, authenticator_data;
};

struct assertion {
  uint8_t flags;
  uint32_t counter;
  struct bytes r, s;
};

static struct bytes reserve(void) { return (struct bytes){calloc(room, 1), room}; }

static struct bytes bytes_of(const BIGNUM* number) {
  struct bytes digits = reserve();
  digits.size = BN_bn2bin(number, digits.data);
  return digits;
}

// That of OpenSSH 9.1 and later.
uint32_t sk_api_version(void) { return 0x000a0000; }

int sk_enroll(uint32_t algorithm, const uint8_t* challenge, size_t challenge_size,
              const char* application, uint8_t flags, const char* pin, void* options,
              struct enrolment** result) {
  EVP_PKEY* key = algorithm == ecdsa ? EVP_PKEY_Q_keygen(NULL, NULL, "EC", "P-256")
                                     : EVP_PKEY_Q_keygen(NULL, NULL, "ED25519");
  struct enrolment* made = *result = calloc(1, sizeof *made);
  *made = (struct enrolment){
      .flags = flags, .public_key = reserve(), .handle = reserve(), .signature = reserve()};
  EVP_PKEY_get_octet_string_param(key, OSSL_PKEY_PARAM_PUB_KEY, made->public_key.data, room,
                                  &made->public_key.size);
  uint8_t* end = made->handle.data;
  made->handle.size = i2d_PrivateKey(key, &end);
  EVP_PKEY_free(key);
  return 0;
}

int sk_sign(uint32_t algorithm, const uint8_t* data, size_t data_size, const char* application,
            const uint8_t* handle, size_t handle_size, uint8_t flags, const char* pin,
            void* options, struct assertion** result) {
  struct assertion* made = *result = calloc(1, sizeof *made);
  *made = (struct assertion){.flags = flags & present_and_verified, .counter = 7, .r = reserve()};

  struct {
    uint8_t application[32], flags, counter[4], data[32];
  } message = {.flags = made->flags, .counter = {0, 0, 0, 7}};
  SHA256((const uint8_t*)application, strlen(application), message.application);
  SHA256(data, data_size, message.data);

  EVP_PKEY* key = d2i_AutoPrivateKey(NULL, &handle, handle_size);
  EVP_MD_CTX* signing = EVP_MD_CTX_new();
  EVP_DigestSignInit(signing, NULL, algorithm == ecdsa ? EVP_sha256() : NULL, NULL, key);
  EVP_DigestSign(signing, made->r.data, &made->r.size, (const uint8_t*)&message, sizeof message);
  EVP_MD_CTX_free(signing);
  EVP_PKEY_free(key);
  if (algorithm != ecdsa) return 0;

  const uint8_t* der = made->r.data;
  ECDSA_SIG* pair = d2i_ECDSA_SIG(NULL, &der, made->r.size);
  free(made->r.data);
  made->r = bytes_of(ECDSA_SIG_get0_r(pair));
  made->s = bytes_of(ECDSA_SIG_get0_s(pair));
  ECDSA_SIG_free(pair);
  return 0;
}

int sk_load_resident_keys(const char* pin, void* options, void* keys, size_t* count) {
  return unsupported;
}
