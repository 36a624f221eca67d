/* Catch::Session, for a suite whose own main adds options with Clara. Not for direct use. */
#ifndef WAVECHECK_DETAIL_SESSION_HPP
#define WAVECHECK_DETAIL_SESSION_HPP

#include <functional>
#include <sstream>
#include <string>
#include <vector>
#include <wavecheck/detail/cxx_calls.h>

namespace Catch {
namespace Clara {

/* Opt(count, "N")["-n"]["--count"]("how many"), or Opt(flag)["--flag"]("help") for a bool. */
class Opt {
    std::function<bool(const char *)> store;
    std::string hint, flag, help;
    const char *given = nullptr;

  public:
    explicit Opt(bool &variable) : store([&variable](const char *) { return variable = true; }) {}
    Opt(std::string &variable, std::string value_hint)
        : store([&variable](const char *text) { return variable = text, true; }),
          hint(std::move(value_hint)) {}
    template <class T>
    Opt(T &variable, std::string value_hint)
        : store([&variable](const char *text) {
              std::istringstream input(text);
              return input >> std::boolalpha >> variable && (input >> std::ws).eof();
          }),
          hint(std::move(value_hint)) {}

    /* A suite's own options have no letters, so the longest name counts. */
    Opt &operator[](const std::string &name) {
        flag = name.size() > flag.size() ? name : flag;
        return *this;
    }
    Opt &operator()(std::string description) {
        help = std::move(description);
        return *this;
    }

    void wc_declare() {
        wc_register_option(&given, flag.c_str(), hint.empty() ? nullptr : hint.c_str(), help.c_str());
    }
    void wc_store() const {
        if (given && !store(given))
            wc_require_argument(false,
                                wc_message("%s takes %s, not '%s'", flag.c_str(), hint.c_str(), given));
    }
};

struct Parser {
    std::vector<Opt> options;

    Parser &operator|=(const Opt &option) {
        options.push_back(option);
        return *this;
    }
    Parser operator|(const Opt &option) const {
        return Parser(*this) |= option;
    }
};

} // namespace Clara
namespace clara = Clara;

class Session {
    static inline Clara::Parser parser;

  public:
    const Clara::Parser &cli() const {
        return parser;
    }
    void cli(const Clara::Parser &extended) {
        parser = extended;
    }
    int run(int argc, char **argv) {
        for (Clara::Opt &option : parser.options)
            option.wc_declare();
        wc_register_adder([] {
            for (const Clara::Opt &option : parser.options)
                option.wc_store();
        });
        return wc_main(argc, argv);
    }
};

} // namespace Catch

#endif
