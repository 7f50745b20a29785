/*
 * <sillage/trace.h> in C++. Not for programs.
 *
 * A static variable in an inline function or a template cannot be given a section, and would keep
 * its library from being unloaded. So a tracepoint only declares a local type, its Tag, and the
 * variables belong to templates of that type in an unnamed namespace. All are constant-initialised.
 */
#pragma GCC system_header

#include <sillage/internal/events.h>
#include <sillage/internal/fields.h>

/*
 * An expression that is never evaluated gives the types, as decltype refuses lambdas. Then one
 * expression fires, so that the image and the temporaries that it points into outlive the call.
 */
#define SILLAGE_TRACE(level, provider, event, ...)                                                \
	do {                                                                                      \
		SILLAGE_CHECK_EVENT(level, provider ":" event);                                   \
		struct sillage_tag {                                                              \
			SILLAGE_EACH(SILLAGE_RESERVE, __VA_ARGS__)                                \
			static constexpr sillage_class                                            \
			describe(const sillage_field *sillage_fields)                             \
			{                                                                         \
				return { provider ":" event, sillage_fields, level, nullptr };    \
			}                                                                         \
			static constexpr ::sillage_internal::label label(int sillage_index)       \
			{                                                                         \
				return ::sillage_internal::pick(                                  \
					sillage_index SILLAGE_EACH(SILLAGE_LABEL, __VA_ARGS__));  \
			}                                                                         \
		};                                                                                \
                                                                                                  \
		if (SILLAGE_ENABLED(provider ":" event)) {                                        \
			auto sillage_types = true ? nullptr                                       \
						  : ::sillage_internal::sizes_of(0 SILLAGE_EACH(  \
							    SILLAGE_VALUE, __VA_ARGS__));         \
			const void *sillage_values;                                               \
                                                                                                  \
			sillage_values = ::sillage_internal::address_of(::sillage_internal::pack( \
				0 SILLAGE_EACH(SILLAGE_VALUE, __VA_ARGS__))),                     \
			__extension__({                                                           \
				SILLAGE_IMAGE_NOTE(provider, event, sillage_values,               \
						   SILLAGE_SIZES(0), SILLAGE_SIZES(4),            \
						   SILLAGE_SIZES(8));                             \
				::sillage_internal::fire<sillage_tag>(sillage_types,              \
								      sillage_values);            \
			});                                                                       \
		}                                                                                 \
	} while (0)

#define SILLAGE_SIZES(from) \
	SILLAGE_SIZE(from), SILLAGE_SIZE(from + 1), SILLAGE_SIZE(from + 2), SILLAGE_SIZE(from + 3)
#define SILLAGE_SIZE(index) (::sillage_internal::size_at<decltype(sillage_types), index>::value)

#if !SILLAGE_HAS_NOTES
#define SILLAGE_ENABLED(event_name)                                                             \
	__extension__({                                                                         \
		struct sillage_named_tag {                                                      \
			static constexpr const char *name()                                     \
			{                                                                       \
				return event_name;                                              \
			}                                                                       \
		};                                                                              \
                                                                                                \
		sillage_site_enabled(&::sillage_internal::named_site<sillage_named_tag>::site); \
	})
#endif

/* Members that serve only to refuse a name that is repeated, or is not an identifier. */
#define SILLAGE_RESERVE_SCALAR(name, ...) char field_##name;
#define SILLAGE_RESERVE_SEQUENCE(name, ...) char field_##name, field__##name##_length;

#define SILLAGE_LABEL_SCALAR(name, flags, value) SILLAGE_LABEL_SEQUENCE(name, , nullptr, , )
#define SILLAGE_LABEL_SEQUENCE(name, kind, media_type, data, count) \
	, ::sillage_internal::label                                 \
	{                                                           \
#name, "_" #name "_length", media_type              \
	}

#define SILLAGE_VALUE_SCALAR(name, flags, value) , ::sillage_internal::infer<flags>(value)
#define SILLAGE_VALUE_SEQUENCE(name, kind, media_type, data, count) \
	, ::sillage_internal::as_##kind(data, static_cast<uint64_t> count)

/* SILLAGE_LISTED(), for a member of a template. The constraint is that of a symbol's address. */
#if defined(__aarch64__) || defined(__riscv)
#define SILLAGE_SYMBOL "S"
#else
#define SILLAGE_SYMBOL "i"
#endif
#define SILLAGE_LIST_MEMBER(list, member)                                \
	static __attribute__((used)) SILLAGE_UNTRACED void enlist()      \
	{                                                                \
		__asm__(".pushsection " #list ", \"" SILLAGE_LIST_FLAGS  \
			"\"\n.balign %c1\n.dc.a %c0\n.popsection"        \
			:                                                \
			: SILLAGE_SYMBOL(&member), "i"(sizeof(void *))); \
	}

extern "C++" {
namespace sillage_internal
{
namespace
{

struct label {
	const char *name, *length_name, *media_type;
};

constexpr label pick(int)
{
	return {};
}

template <class... Labels> constexpr label pick(int index, label first, Labels... rest)
{
	return index == 0 ? first : pick(index - 1, rest...);
}

/* Each kind of value is laid out as its part of the image, and gives its one or two fields. */

struct one_field {
	sillage_field first;
};

struct two_fields {
	sillage_field first, second;
};

template <class T, int Flags = 0> struct number {
	T value;

	static constexpr one_field describe(label own)
	{
		return { { own.name, SILLAGE_SHAPE_SCALAR, type_of<T>::value, sizeof(T),
			   std::is_pointer<T>::value ? SILLAGE_FIELD_HEX : Flags, 0, nullptr,
			   nullptr } };
	}
};

struct string {
	const char *value;

	static constexpr one_field describe(label own)
	{
		return { { own.name, SILLAGE_SHAPE_STRING, SILLAGE_TYPE_TEXT, 1, 0, 0, nullptr,
			   nullptr } };
	}
};

template <class T, int Type = type_of<T>::value> struct __attribute__((packed)) sequence {
	uint32_t count;
	const void *data;

	static constexpr two_fields describe(label own)
	{
		return { number<uint32_t>::describe({ own.length_name, nullptr, nullptr }).first,
			 { own.name, SILLAGE_SHAPE_SEQUENCE, Type, sizeof(T),
			   std::is_pointer<T>::value ? SILLAGE_FIELD_HEX : 0, 0, own.media_type,
			   nullptr } };
	}
};

template <class T> constexpr bool is_number()
{
	return (std::is_arithmetic<T>::value || std::is_enum<T>::value ||
		std::is_pointer<T>::value) &&
	       sizeof(T) <= 8;
}

template <class T> SILLAGE_INLINE sequence<T> as_array(const T *elements, uint64_t count)
{
	static_assert(is_number<T>(), "sillage_array() takes integers, floats or pointers");
	return { sillage_count(count), elements };
}

SILLAGE_INLINE sequence<char, SILLAGE_TYPE_TEXT> as_text(const void *text, uint64_t size)
{
	return { sillage_count(size), text };
}

SILLAGE_INLINE sequence<char, SILLAGE_TYPE_BLOB> as_blob(const void *data, uint64_t size)
{
	return { sillage_count(size), data };
}

template <bool Condition, class T = int>
using only_if = typename std::enable_if<Condition, T>::type;
template <class T> using is_text = std::is_convertible<T, const char *>;

/* Of the overloads that suit a value, the one of the highest rank wins. */
template <int N> struct rank : rank<N - 1> {
};
template <> struct rank<0> {
};

template <int Flags, class T, only_if<!Flags && is_text<T>::value && std::is_pointer<T>::value> = 0>
SILLAGE_INLINE string convert(T text, rank<3>)
{
	return { text };
}

template <int Flags, class T, only_if<is_number<T>()> = 0>
SILLAGE_INLINE number<T, Flags> convert(const T &value, rank<2>)
{
	return { value };
}

template <int Flags, class T, only_if<std::is_floating_point<T>::value> = 0>
SILLAGE_INLINE number<double> convert(const T &value, rank<1>)
{
	return { static_cast<double>(value) };
}

template <int Flags, class T,
	  only_if<is_text<decltype(std::declval<const T &>().c_str())>::value> = 0>
SILLAGE_INLINE string convert(const T &text, rank<2>)
{
	return { text.c_str() };
}

template <int Flags, class T,
	  only_if<std::is_same<typename T::traits_type::char_type, char>::value> = 0>
SILLAGE_INLINE auto convert(const T &view, rank<1>) -> decltype(as_text(view.data(), view.size()))
{
	return as_text(view.data(), view.size());
}

template <int Flags, class T> SILLAGE_INLINE number<int> convert(const T &, rank<0>)
{
	static_assert(sizeof(T) == 0, "a field must be " SILLAGE_SUPPORTED);
	return {};
}

/* By value, so that arrays decay, and constants and bit-fields need no address. */
template <int Flags, class T, only_if<!std::is_class<T>::value> = 0>
SILLAGE_INLINE auto infer(T value) -> decltype(convert<Flags>(value, rank<3>()))
{
	static_assert(!Flags || !std::is_floating_point<T>::value,
		      "sillage_hex() takes an integer or a pointer");
	return convert<Flags>(value, rank<3>());
}

template <int Flags, class T, only_if<std::is_class<T>::value> = 0>
SILLAGE_INLINE auto infer(const T &value) -> decltype(convert<Flags>(value, rank<2>()))
{
	static_assert(!Flags, "sillage_hex() takes an integer or a pointer");
	return convert<Flags>(value, rank<2>());
}

/* The fields of the values from `Index` on, then the last field: laid out as one array. */
template <class Tag, int Index, class... Values> struct fields {
	one_field own{};
};

template <class Tag, int Index, class Value, class... Rest>
struct fields<Tag, Index, Value, Rest...> {
	decltype(Value::describe(label())) own = Value::describe(Tag::label(Index));
	fields<Tag, Index + 1, Rest...> rest{};
};

/* The sizes of an image's members, as SILLAGE_IMAGE_NOTE() takes them. */
template <class... Values> struct sizes {
	static constexpr int at(int)
	{
		return 0;
	}
};

template <class T, int Flags, class... Rest> struct sizes<number<T, Flags>, Rest...> {
	static constexpr int at(int index)
	{
		return index ? sizes<Rest...>::at(index - 1)
			     : SILLAGE_NOTE_SIZE(type_of<T>::value, sizeof(T));
	}
};

template <class... Rest> struct sizes<string, Rest...> : sizes<number<const char *>, Rest...> {
};

template <class T, int Type, class... Rest>
struct sizes<sequence<T, Type>, Rest...> : sizes<number<uint32_t>, string, Rest...> {
};

template <class... Values> SILLAGE_INLINE sizes<Values...> *sizes_of(int, Values...)
{
	return nullptr;
}

template <class Sizes, int Index>
struct size_at : std::integral_constant<int, std::remove_pointer<Sizes>::type::at(Index)> {
};

template <class Tag> struct named_site {
	static sillage_site site;
	SILLAGE_LIST_MEMBER(sillage_sites, site)
};

template <class Tag>
sillage_site named_site<Tag>::site = SILLAGE_IDLE_SITE(site, Tag::name(), nullptr, nullptr);

template <class Tag, class... Values> struct own_event {
	static const fields<Tag, 0, Values...> all_fields;
	static sillage_event event;
	SILLAGE_LIST_MEMBER(sillage_events, event)
};

template <class Tag, class... Values>
const fields<Tag, 0, Values...> own_event<Tag, Values...>::all_fields{};

template <class Tag, class... Values>
sillage_event own_event<Tag, Values...>::event = {
	Tag::describe(&all_fields.own.first), nullptr, nullptr, nullptr, nullptr, nullptr, nullptr
};

constexpr size_t sum()
{
	return 0;
}

template <class... Sizes> constexpr size_t sum(size_t first, Sizes... rest)
{
	return first + sum(rest...);
}

template <class... Values> struct image {
	char bytes[sum(sizeof(Values)...) + !sizeof...(Values)];
};

template <class... Values> SILLAGE_INLINE image<Values...> pack(int, Values... values)
{
	image<Values...> packed{};
	char *at = packed.bytes;
	char *ends[] SILLAGE_UNUSED = { at, (__builtin_memcpy(at, &values, sizeof(values)),
					     at += sizeof(values))... };

	return packed;
}

template <class Tag, class... Values>
SILLAGE_INLINE void fire(sizes<Values...> *, const void *values)
{
	sillage_fire_event(&own_event<Tag, Values...>::event, values);
}

} // namespace
} // namespace sillage_internal
}
