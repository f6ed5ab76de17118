// An addon for Node.js that reads what its Intl uses but does not show: ICU's resources and
// collation elements. icu.mjs compiles it.
#include <node_api.h>
#include <stdint.h>
#include <stdlib.h>

// Node.js exports ICU's C functions with the version as a suffix, and ships no headers for them.
#define JOIN(name, version) name##_##version
#define SUFFIXED(name, version) JOIN(name, version)
#define ICU(name) SUFFIXED(name, ICU_VERSION)

void *ICU(ures_open)(const char *tree, const char *locale, int *error);
void *ICU(ures_openDirect)(const char *tree, const char *name, int *error);
void *ICU(ures_getByKey)(void *resource, const char *key, void *reused, int *error);
void *ICU(ures_getByIndex)(void *resource, int index, void *reused, int *error);
const char *ICU(ures_getKey)(void *resource);
const char *ICU(ures_getLocaleByType)(void *resource, int type, int *error);
const char16_t *ICU(ures_getString)(void *resource, int *length, int *error);
int ICU(ures_getSize)(void *resource);
int ICU(ures_getType)(void *resource);
void *ICU(ucol_open)(const char *locale, int *error);
void *ICU(ucol_getTailoredSet)(void *collator, int *error);
void ICU(ucol_getContractionsAndExpansions)(void *collator, void *contractions, void *expansions, int8_t prefixes, int *error);
void ICU(ucol_close)(void *collator);
void *ICU(uset_openEmpty)(void);
void ICU(uset_addAll)(void *set, void *other);
int ICU(uset_getItemCount)(void *set);
int ICU(uset_getItem)(void *set, int index, int *first, int *last, char16_t *text, int capacity, int *error);

// It exports the iterator over collation elements only as C++ methods.
#define QUOTE(text) #text
#define QUOTED(text) QUOTE(text)
#define METHOD(prefix, name) __asm__(prefix "6icu_" QUOTED(ICU_VERSION) name)

typedef struct { void *opaque[8]; } UnicodeString;
void makeString(UnicodeString *string, const char16_t *text, int length) METHOD("_ZN", "13UnicodeStringC1EPKDsi");
void *openElements(void *collator, UnicodeString *text) METHOD("_ZNK", "17RuleBasedCollator30createCollationElementIteratorERKNS_13UnicodeStringE");
int nextElement(void *iterator, int *error) METHOD("_ZN", "24CollationElementIterator4nextER10UErrorCode");
void closeElements(void *iterator) METHOD("_ZN", "24CollationElementIteratorD0Ev");

enum { STRING = 0, TABLE = 2, ACTUAL_LOCALE = 0, MISSING_RESOURCE = 2, END_OF_ELEMENTS = -1, CAPACITY = 256 };

static napi_value argument(napi_env env, napi_callback_info call, int index) {
  napi_value values[3];
  size_t count = 3;
  napi_get_cb_info(env, call, &count, values, NULL, NULL);
  return values[index];
}

// The generator is a short run, so small things are not freed.
static char *name(napi_env env, napi_callback_info call, int index) {
  char *text = calloc(CAPACITY, 1);
  napi_get_value_string_utf8(env, argument(env, call, index), text, CAPACITY, NULL);
  return text;
}

static napi_value checked(napi_env env, napi_value value, int error) {
  if (error > 0) napi_throw_error(env, NULL, "ICU reported an error");
  return value;
}

static napi_value string(napi_env env, const char16_t *text, int length) {
  napi_value value;
  napi_create_string_utf16(env, text, length, &value);
  return value;
}

static napi_value number(napi_env env, uint32_t integer) {
  napi_value value;
  napi_create_uint32(env, integer, &value);
  return value;
}

static napi_value list(napi_env env) {
  napi_value value;
  napi_create_array(env, &value);
  return value;
}

// Converts strings, and tables of them. Any other resource is an empty object.
static napi_value convert(napi_env env, void *resource, int *error) {
  if (ICU(ures_getType)(resource) == STRING) {
    int length;
    const char16_t *text = ICU(ures_getString)(resource, &length, error);
    return string(env, text, length);
  }
  napi_value object;
  napi_create_object(env, &object);
  if (ICU(ures_getType)(resource) != TABLE) return object;
  for (int i = 0; i < ICU(ures_getSize)(resource); i++) {
    void *item = ICU(ures_getByIndex)(resource, i, NULL, error);
    napi_set_named_property(env, object, ICU(ures_getKey)(item), convert(env, item, error));
  }
  return object;
}

// resource(name) gives a bundle that belongs to no locale.
static napi_value resource(napi_env env, napi_callback_info call) {
  int error = 0;
  void *bundle = ICU(ures_openDirect)(NULL, name(env, call, 0), &error);
  napi_value value = error > 0 ? NULL : convert(env, bundle, &error);
  return checked(env, value, error);
}

// owner(tree, locale, key) gives the nearest of a locale and its parents that has a resource, or "".
static napi_value owner(napi_env env, napi_callback_info call) {
  int error = 0;
  void *bundle = ICU(ures_open)(name(env, call, 0), name(env, call, 1), &error);
  void *item = ICU(ures_getByKey)(bundle, name(env, call, 2), NULL, &error);
  if (error == MISSING_RESOURCE) return string(env, NULL, 0);
  const char *locale = ICU(ures_getLocaleByType)(item, ACTUAL_LOCALE, &error);
  napi_value value;
  napi_create_string_utf8(env, locale ? locale : "", NAPI_AUTO_LENGTH, &value);
  return checked(env, value, error);
}

// tailored(locale) gives the contractions of a collation, and the texts that it sorts otherwise
// than the root does. A range of characters is a list of its first and last code point.
static napi_value tailored(napi_env env, napi_callback_info call) {
  int error = 0;
  void *collator = ICU(ucol_open)(name(env, call, 0), &error);
  void *set = ICU(uset_openEmpty)();
  ICU(ucol_getContractionsAndExpansions)(collator, set, NULL, 1, &error);
  ICU(uset_addAll)(set, ICU(ucol_getTailoredSet)(collator, &error));
  napi_value items = list(env);
  for (int i = 0; i < ICU(uset_getItemCount)(set); i++) {
    char16_t text[CAPACITY];
    int first, last;
    int length = ICU(uset_getItem)(set, i, &first, &last, text, CAPACITY, &error);
    napi_value item = length > 0 ? string(env, text, length) : list(env);
    if (length == 0) {
      napi_set_element(env, item, 0, number(env, first));
      napi_set_element(env, item, 1, number(env, last));
    }
    napi_set_element(env, items, i, item);
  }
  ICU(ucol_close)(collator);
  return checked(env, items, error);
}

// elements(locale, texts) gives the collation elements of each text, in halves of 32 bits.
static napi_value elements(napi_env env, napi_callback_info call) {
  int error = 0;
  void *collator = ICU(ucol_open)(name(env, call, 0), &error);
  napi_value texts = argument(env, call, 1);
  napi_value all = list(env);
  uint32_t count;
  napi_get_array_length(env, texts, &count);
  for (uint32_t i = 0; i < count; i++) {
    napi_value item;
    char16_t text[CAPACITY];
    size_t length;
    napi_get_element(env, texts, i, &item);
    napi_get_value_string_utf16(env, item, text, CAPACITY, &length);
    UnicodeString copy;
    makeString(&copy, text, length);
    void *iterator = openElements(collator, &copy);
    napi_value halves = list(env);
    for (int at = 0;; at++) {
      int half = nextElement(iterator, &error);
      if (half == END_OF_ELEMENTS) break;
      napi_set_element(env, halves, at, number(env, half));
    }
    closeElements(iterator);
    napi_set_element(env, all, i, halves);
  }
  ICU(ucol_close)(collator);
  return checked(env, all, error);
}

NAPI_MODULE_INIT() {
  napi_property_descriptor functions[] = {
    {.utf8name = "resource", .method = resource},
    {.utf8name = "owner", .method = owner},
    {.utf8name = "tailored", .method = tailored},
    {.utf8name = "elements", .method = elements},
  };
  napi_define_properties(env, exports, sizeof functions / sizeof *functions, functions);
  return exports;
}
