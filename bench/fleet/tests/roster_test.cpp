#include "fleet/roster.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/text.hpp"
#include "fleet/names.hpp"

namespace lanecheck::fleet {
namespace {

// AB100 and AB400 never reported.
Roster roster_of(std::string_view text, const std::set<std::string>& reported = {"ab200", "ab300"}) {
  return parse_roster(text, "note.csv", {reported, reported});
}

// "Rack: ab100=R1 ab200=R2"
std::string gist_of(const Roster& roster) {
  std::string gist = join(roster.columns, ",") + ":";
  for (const auto& entry : roster.entries)
    gist += " " + serial_key(entry.serial) + "=" + join(entry.values, ",");
  return gist;
}

TEST_CASE("a roster reads the same however a spreadsheet saved it") {
  for (const char* text : {
           "Serial,Rack\nAB100,R1\nAB200,R2\nAB300,\nAB400,R4\n",
           "Rack;Seriennummer\nR1;ab100\nR2; AB 200 \n;AB\u00a0300\nR4;AB-400",
           "Rack\tS/N\nR1\tAB100\nR2\tAB200\n\tAB300\nR4\tAB400\n",
           "sep=|\nService Tag|Rack\nAB100|R1\nAB200|R2\nAB300\nAB400|R4\n",
           "Serial numbers;;\nOrder: 47;;\n;;\n;Rack;Serial\n;R1;AB100\n\n;;\n;R2;AB200\n;;AB300\n;R4;AB400",
           "\"Serial\nnumber\",\"Rack\"\n\"AB100\",\"R1\"\nAB200,R2\nAB300,\n\"AB400\",\"R4\"\n",
           "Serial,Rack\nAB100,R1\n=\"AB200\",R2\n'AB300,\nAB400,R4\n",
           "Serial,Rack\nAB100,R1\n\nSerial,Rack\nAB200,R2\nAB300,\nAB400,R4\nTotal,4\nReceived by J. Doe\n",
           "Delivery note 4711\nUnit,Rack\nAB100,R1\nAB200,R2\nAB300,\nAB400,R4\n",
       }) {
    CAPTURE(text);
    CHECK(gist_of(roster_of(text)) == "Rack: ab100=R1 ab200=R2 ab300= ab400=R4");
  }
}

TEST_CASE("without a header, the rows above the first machine that reported are machines too") {
  CHECK(gist_of(roster_of("AB100\nAB200\n")) == ": ab100= ab200=");
  CHECK(gist_of(roster_of("Delivery of 2 servers\nAB100\nAB200\n")) == ": ab100= ab200=");
  CHECK(gist_of(roster_of("ABCDE,\nAB200,R2\n")) == "Column 2: abcde= ab200=R2");
}

TEST_CASE("the heading finds the column where no machine has reported") {
  CHECK(gist_of(roster_of("Serials of order A, rack 1\nRack;Serial no.\nR1;AB100\n", {})) ==
        "Rack: ab100=R1");
}

TEST_CASE("the machines that reported tell two columns of serial numbers apart") {
  CHECK(gist_of(roster_of("Switch serial,Server serial\nX1,AB100\nX2,AB200\n")) ==
        "Switch serial: ab100=X1 ab200=X2");
}

TEST_CASE("a number may have lost its leading zeros") { CHECK(serial_key("004711") == serial_key("4711")); }

TEST_CASE("no row of a roster is dropped in silence") {
  const Roster roster = roster_of("Serial,Rack\nAB200,R1\n,R2\nTBD,R3\nab200,R1\nAB200,19\" R5\n");
  CHECK(gist_of(roster) == "Rack: ab200=R1 tbd=R3 ab200=19\" R5");
  CHECK(roster.rows_without_serial == std::vector<std::size_t>{3});
  CHECK(roster_of("Serial,Rack\nAB200,R1\n\u672a\u5b9a,R2\n").entries.size() == 2);
  CHECK(roster.repeated_rows == std::vector<std::size_t>{5});
}

TEST_CASE("a roster that could be misread is refused, with the cause") {
  const std::vector<std::pair<std::string, std::string>> refused{
      {"", "it is empty"},
      {"Serial,Rack\n", "it lists no serial number"},
      {"Unit,Rack\nXY100,R1\n", "cannot tell which column"},
      {"Old serial,New serial\nXY100,XY200\n", "it could be column 1 or 2"},
      {"Left,Right\nAB200,AB300\n", "it could be column 1 or 2"},
      {"Serial,Rack\nAB200,\"R1\nAB100,R2\nAB300,\"R3\"\n", "lacks the closing one"},
      {"Serial\n1.65E+12\n", "row 2: the spreadsheet has rounded"}};
  for (const auto& [text, why] : refused) {
    CHECK_THROWS_WITH(roster_of(text),
                      Catch::Matchers::StartsWith("note.csv: ") && Catch::Matchers::ContainsSubstring(why));
  }
}

}  // namespace
}  // namespace lanecheck::fleet
