/* The macros that only C++ and HIP have. They are Catch2's. <wavecheck/wavecheck.h> includes this. */
#ifndef WAVECHECK_CXX_MACROS_HPP
#define WAVECHECK_CXX_MACROS_HPP

#include <wavecheck/detail/macros.h>

/* Fixtures. The body is a member of a class derived from `fixture`, which is made afresh for each pass. Put a
 * type that holds a comma in parentheses, here and below. */
#define TEST_CASE_METHOD(fixture, ...) \
    WC_DEFINE_METHOD(WC_UNIQUE(wc_case_), run_method, , fixture, __VA_ARGS__, "", "")
/* One object serves every pass, and the body is a const member. */
#define TEST_CASE_PERSISTENT_FIXTURE(fixture, ...) \
    WC_DEFINE_METHOD(WC_UNIQUE(wc_case_), run_persistent, const, fixture, __VA_ARGS__, "", "")
#define METHOD_AS_TEST_CASE(method, ...) \
    WC_REGISTER(WC_UNIQUE(wc_case_), REGISTER_TEST_CASE([] { wc_detail::call_method(&method); }, __VA_ARGS__))
/* A statement, for a static initialiser or WC_ADD_CASES. */
#define REGISTER_TEST_CASE(function, ...) \
    wc_detail::add_function(__FILE__, __LINE__, WC_LANGUAGE, function, __VA_ARGS__)

/* Templates. Each type gives a case named "name - TYPE", whose body sees it as TestType. */
#define TEMPLATE_TEST_CASE(name, tags, ...) \
    WC_PLAIN_TEMPLATE(name, tags, WC_ONE_TYPE, WC_ADD_EACH(WC_ADD_TYPE, __VA_ARGS__))
#define TEMPLATE_TEST_CASE_METHOD(fixture, name, tags, ...) \
    WC_FIXTURE_TEMPLATE(fixture, name, tags, WC_ONE_TYPE, WC_ADD_EACH(WC_ADD_TYPE, __VA_ARGS__))
/* TEMPLATE_TEST_CASE_SIG("tile", "", ((typename T, int N), T, N), (float, 16), (double, 4)) */
#define TEMPLATE_TEST_CASE_SIG(name, tags, signature, ...) \
    WC_PLAIN_TEMPLATE(name, tags, signature, WC_ADD_EACH(WC_ADD_ARGUMENTS, __VA_ARGS__))
#define TEMPLATE_TEST_CASE_METHOD_SIG(fixture, name, tags, signature, ...) \
    WC_FIXTURE_TEMPLATE(fixture, name, tags, signature, WC_ADD_EACH(WC_ADD_ARGUMENTS, __VA_ARGS__))
/* The types of a list such as std::tuple<int, float>: "name - LIST - 0". */
#define TEMPLATE_LIST_TEST_CASE(name, tags, ...) \
    WC_PLAIN_TEMPLATE(name, tags, WC_ONE_TYPE, WC_ADD_LIST(__VA_ARGS__))
#define TEMPLATE_LIST_TEST_CASE_METHOD(fixture, name, tags, ...) \
    WC_FIXTURE_TEMPLATE(fixture, name, tags, WC_ONE_TYPE, WC_ADD_LIST(__VA_ARGS__))
/* TEMPLATE_PRODUCT_TEST_CASE("grows", "", (std::vector, std::deque), (int, float)) */
#define TEMPLATE_PRODUCT_TEST_CASE(name, tags, templates, rows) \
    TEMPLATE_PRODUCT_TEST_CASE_SIG(name, tags, ((typename...), ), templates, rows)
#define TEMPLATE_PRODUCT_TEST_CASE_METHOD(fixture, name, tags, templates, rows) \
    TEMPLATE_PRODUCT_TEST_CASE_METHOD_SIG(fixture, name, tags, ((typename...), ), templates, rows)
#define TEMPLATE_PRODUCT_TEST_CASE_SIG(name, tags, signature, templates, rows) \
    WC_PLAIN_TEMPLATE(name, tags, WC_ONE_TYPE, WC_ADD_PRODUCT((WC_PARAMETERS signature), templates, rows))
#define TEMPLATE_PRODUCT_TEST_CASE_METHOD_SIG(fixture, name, tags, signature, templates, rows) \
    WC_FIXTURE_TEMPLATE(fixture, name, tags, WC_ONE_TYPE,                                      \
                        WC_ADD_PRODUCT((WC_PARAMETERS signature), templates, rows))

/* Scenarios are cases, and their steps are sections. */
#define SCENARIO(...) TEST_CASE("Scenario: " __VA_ARGS__)
#define SCENARIO_METHOD(fixture, ...) TEST_CASE_METHOD(fixture, "Scenario: " __VA_ARGS__)
#define GIVEN(text) SECTION("Given: " << text)
#define AND_GIVEN(text) SECTION("And given: " << text)
#define WHEN(text) SECTION("When: " << text)
#define AND_WHEN(text) SECTION("And when: " << text)
#define THEN(text) SECTION("Then: " << text)
#define AND_THEN(text) SECTION("And: " << text)

/* GENERATE that evaluates even plain values only when it is first reached. The two do not differ. */
#define GENERATE_COPY(...) WC_GENERATE_FROM(true, __VA_ARGS__)
#define GENERATE_REF(...) WC_GENERATE_FROM(true, __VA_ARGS__)

/* CHECK_THAT(sum, Catch::Matchers::WithinULP(1.0f, 2)) */
#define CHECK_THAT(value, ...) WC_CHECK_THAT("CHECK_THAT( " #value ", " #__VA_ARGS__ " )", value, __VA_ARGS__)
#define REQUIRE_THAT(value, ...) \
    WC_OR_LEAVE(WC_CHECK_THAT("REQUIRE_THAT( " #value ", " #__VA_ARGS__ " )", value, __VA_ARGS__))

#define CHECK_THROWS(...) WC_CHECK_THROWS("CHECK_THROWS( " #__VA_ARGS__ " )", true, void, __VA_ARGS__)
#define CHECK_THROWS_AS(action, type) \
    WC_CHECK_THROWS("CHECK_THROWS_AS( " #action ", " #type " )", true, type, action)
/* The exception's message equals a string, or satisfies a matcher. */
#define CHECK_THROWS_WITH(action, ...) \
    WC_CHECK_THROWN_TEXT("CHECK_THROWS_WITH( " #action ", " #__VA_ARGS__ " )", action, __VA_ARGS__)
#define CHECK_THROWS_MATCHES(action, type, ...)                                                       \
    WC_CHECK_THROWN("CHECK_THROWS_MATCHES( " #action ", " #type ", " #__VA_ARGS__ " )", action, type, \
                    __VA_ARGS__)
#define CHECK_NOTHROW(...) WC_CHECK_THROWS("CHECK_NOTHROW( " #__VA_ARGS__ " )", false, void, __VA_ARGS__)
#define REQUIRE_THROWS(...) \
    WC_OR_LEAVE(WC_CHECK_THROWS("REQUIRE_THROWS( " #__VA_ARGS__ " )", true, void, __VA_ARGS__))
#define REQUIRE_THROWS_AS(action, type) \
    WC_OR_LEAVE(WC_CHECK_THROWS("REQUIRE_THROWS_AS( " #action ", " #type " )", true, type, action))
#define REQUIRE_THROWS_WITH(action, ...) \
    WC_OR_LEAVE(                         \
        WC_CHECK_THROWN_TEXT("REQUIRE_THROWS_WITH( " #action ", " #__VA_ARGS__ " )", action, __VA_ARGS__))
#define REQUIRE_THROWS_MATCHES(action, type, ...)                                                     \
    WC_OR_LEAVE(WC_CHECK_THROWN("REQUIRE_THROWS_MATCHES( " #action ", " #type ", " #__VA_ARGS__ " )", \
                                action, type, __VA_ARGS__))
#define REQUIRE_NOTHROW(...) \
    WC_OR_LEAVE(WC_CHECK_THROWS("REQUIRE_NOTHROW( " #__VA_ARGS__ " )", false, void, __VA_ARGS__))

/* A static_assert that counts as a passed check. */
#define STATIC_CHECK(...) WC_STATIC_CHECK("STATIC_CHECK( " #__VA_ARGS__ " )", true, __VA_ARGS__)
#define STATIC_CHECK_FALSE(...) WC_STATIC_CHECK("STATIC_CHECK_FALSE( " #__VA_ARGS__ " )", false, __VA_ARGS__)
#define STATIC_REQUIRE(...) WC_STATIC_CHECK("STATIC_REQUIRE( " #__VA_ARGS__ " )", true, __VA_ARGS__)
#define STATIC_REQUIRE_FALSE(...) \
    WC_STATIC_CHECK("STATIC_REQUIRE_FALSE( " #__VA_ARGS__ " )", false, __VA_ARGS__)

/* Each is a passed check if its condition holds, and otherwise no check at all. */
#define CHECK_NOFAIL(...) static_cast<void>(WC_TRY_TRUTH("CHECK_NOFAIL( " #__VA_ARGS__ " )", __VA_ARGS__))
#define CHECKED_IF(...) if (WC_TRY_TRUTH("CHECKED_IF( " #__VA_ARGS__ " )", __VA_ARGS__))
#define CHECKED_ELSE(...) if (!WC_TRY_TRUTH("CHECKED_ELSE( " #__VA_ARGS__ " )", __VA_ARGS__))

/* CATCH_REGISTER_ENUM(Layout, Layout::Row, Layout::Column), in the global namespace, prints them by name. */
#define CATCH_REGISTER_ENUM(type, ...) WC_REGISTER_ENUM(type, __VA_ARGS__)

#endif
