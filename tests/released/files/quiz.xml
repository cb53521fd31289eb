<?xml version="1.0" encoding="UTF-8"?>
<quiz>
  <question type="coderunner">
    <name><text>Square</text></name>
    <questiontext format="html"><text><![CDATA[<p>Write square(n).</p>]]></text></questiontext>
    <coderunnertype>python3</coderunnertype>
    <answerpreload>def square(n):
    return n</answerpreload>
    <answer>def square(n):
    return n * n</answer>
    <cputimelimitsecs>5</cputimelimitsecs>
    <testcases>
      <testcase useasexample="1">
        <testcode><text>print(square(3))</text></testcode>
        <expected><text>9</text></expected>
        <display><text>SHOW</text></display>
      </testcase>
      <testcase useasexample="0">
        <testcode><text>print(square(int(input())))</text></testcode>
        <stdin><text>1</text></stdin>
        <expected><text>1</text></expected>
        <display><text>HIDE</text></display>
      </testcase>
    </testcases>
  </question>
</quiz>
